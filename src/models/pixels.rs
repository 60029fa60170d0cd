//! From a picture to a model's input, number for number as transformers' image processors make it.

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use serde::{Deserialize, de::DeserializeOwned};
use tch::{Kind, Tensor};

use crate::{Compute, checkpoint::Checkpoint};

/// PIL's numbers for its filters.
const BILINEAR: u8 = 2;
const BICUBIC: u8 = 3;

#[derive(Deserialize)]
struct Settings<Own> {
    image_mean: [f32; 3],
    image_std: [f32; 3],
    resample: Option<u8>,
    #[serde(flatten)]
    own: Own,
}

pub struct Preprocessor {
    is_bicubic: bool,
    mean: Tensor,
    deviation: Tensor,
}

impl Preprocessor {
    /// Also gives the settings that only this kind of model has.
    pub fn load<Own: DeserializeOwned>(
        checkpoint: &Checkpoint,
        compute: &Compute,
        is_bicubic: bool,
    ) -> Result<(Self, Own)> {
        Self::load_from(checkpoint, &["processor_config.json", "preprocessor_config.json"], compute, is_bicubic)
    }

    /// From the first of these files that there is.
    pub fn load_from<Own: DeserializeOwned>(
        checkpoint: &Checkpoint,
        files: &[&str],
        compute: &Compute,
        is_bicubic: bool,
    ) -> Result<(Self, Own)> {
        let file: serde_json::Value = checkpoint.json(files)?;
        let settings = Settings::<Own>::deserialize(file.get("image_processor").unwrap_or(&file))
            .with_context(|| format!("cannot read the image processor's settings of `{checkpoint}`"))?;
        let resample = settings.resample.unwrap_or(if is_bicubic { BICUBIC } else { BILINEAR });
        ensure!(
            [BILINEAR, BICUBIC].contains(&resample),
            "`{checkpoint}` resamples with filter {resample}; only 2 and 3 are built"
        );
        let in_bytes = |values: [f32; 3]| Tensor::from_slice(&values).to(compute.device) * 255.0;
        let (mean, deviation) = (in_bytes(settings.image_mean), in_bytes(settings.image_std));
        Ok((Self { is_bicubic: resample == BICUBIC, mean, deviation }, settings.own))
    }

    /// `[height, width, 3]` bytes on the host. Only there does libtorch round them as PIL does.
    pub fn resize(&self, picture: &RgbImage, size: [i64; 2]) -> Tensor {
        let own_size = [picture.height(), picture.width()].map(i64::from);
        let planes = Tensor::from_slice(picture.as_raw()).view([1, own_size[0], own_size[1], 3]).permute([0, 3, 1, 2]);
        let resized = match (own_size == size, self.is_bicubic) {
            (true, _) => planes,
            (false, true) => planes.internal_upsample_bicubic2d_aa(size, false, None, None),
            (false, false) => planes.internal_upsample_bilinear2d_aa(size, false, None, None),
        };
        resized.get(0).permute([1, 2, 0])
    }

    /// Takes such bytes on the model's device, and gives f32.
    pub fn normalise(&self, bytes: &Tensor) -> Tensor {
        (bytes.to_kind(Kind::Float) - &self.mean) / &self.deviation
    }
}

/// From `[height, width, 3]` to a row for each square patch, which holds one channel after another.
pub fn patches(pixels: &Tensor, patch: i64) -> Tensor {
    let (rows, cols) = (pixels.size()[0] / patch, pixels.size()[1] / patch);
    pixels.view([rows, patch, cols, patch, 3]).permute([0, 2, 4, 1, 3]).reshape([rows * cols, -1])
}
