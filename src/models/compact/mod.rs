//! The `compact` detector: objects as peaks of a heat map (CenterNet; Zhou et al., 2019), at 0.3 GMAC for 256x256.
//!
//! [`Compact`] is trained and stored through libtorch. A [`Frozen`] is made from it, and detects.

mod augment;
mod frozen;
mod loss;
mod network;
mod peaks;
#[cfg(test)]
mod tests;
mod train;
mod weights;

use anyhow::{Result, ensure};
pub use frozen::Frozen;
use gamma_convolution::Features;
use network::{Network, STRIDE};
use peaks::{Peak, peaks};
use tch::{Device, Kind, Tensor, nn::VarStore};
pub use train::{Crop, Example, Recipe, Trainer};

/// In pixels. Whole numbers are pixels' centres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassBox {
    /// An index into [`Compact::classes`].
    pub class: usize,
    pub row: f32,
    pub col: f32,
    pub height: f32,
    pub width: f32,
}

pub struct Compact {
    classes: Vec<String>,
    /// The height and width that it was trained on.
    frame: [u32; 2],
    variables: VarStore,
    network: Network,
}

impl Compact {
    fn untrained(classes: Vec<String>, frame: [u32; 2], device: Device) -> Self {
        let variables = VarStore::new(device);
        Self { network: Network::new(&variables.root(), classes.len() as i64), classes, frame, variables }
    }

    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    pub fn frame(&self) -> [u32; 2] {
        self.frame
    }

    /// [`Frozen::detect`] in libtorch. It is the reference that tests and benchmarks compare with.
    pub fn detect(&self, rgb: &[u8], min_score: f32) -> Result<Vec<(ClassBox, f32)>> {
        let _no_grad = tch::no_grad_guard();
        let maps = self.network.forward(&to_input(&self.to_tensor(rgb)?.unsqueeze(0)), false).squeeze_dim(0);
        let (_, _, rows, cols) = maps.size4()?;
        let logits = Vec::<f32>::try_from(maps.select(1, 0).permute([1, 2, 0]).contiguous().flatten(0, -1))?;
        let mut heats = Features::zeros(rows as usize, cols as usize, self.classes.len());
        for (row, logits) in logits.chunks(cols as usize * self.classes.len()).enumerate() {
            heats.row_mut(row).copy_from_slice(logits);
        }
        let to_box = |Peak { class, cell: [row, col], score }| {
            let shape = |map| maps.double_value(&[class, map + 1, row, col].map(|index| index as i64)) as f32;
            (ClassBox::from_cell(class, [row, col], std::array::from_fn(shape)), score)
        };
        Ok(peaks(&heats, self.classes.len(), min_score).into_iter().map(to_box).collect())
    }

    /// Bytes, as [height, width, 3].
    fn to_tensor(&self, rgb: &[u8]) -> Result<Tensor> {
        check_size(rgb, self.frame)?;
        let [height, width] = self.frame.map(i64::from);
        Ok(Tensor::from_slice(rgb).view([height, width, 3]).to_device(self.variables.device()))
    }
}

fn check_size(rgb: &[u8], frame: [u32; 2]) -> Result<()> {
    let [height, width] = frame.map(i64::from);
    ensure!(rgb.len() as i64 == height * width * 3, "the detector takes frames of {width}x{height}");
    Ok(())
}

/// Bytes as [batch, height, width, 3] to 0..1 as [batch, 3, height, width].
fn to_input(frames: &Tensor) -> Tensor {
    frames.permute([0, 3, 1, 2]).to_kind(Kind::Float) / 255.0
}

impl ClassBox {
    /// What the network gives for this box at a cell: the centre's offset in cells, and the logarithms of the sides.
    fn shape_at(&self, [row, col]: [usize; 2]) -> [f32; 4] {
        let side = |pixels: f32| (pixels.max(1.0) / STRIDE).ln();
        [self.row / STRIDE - row as f32, self.col / STRIDE - col as f32, side(self.height), side(self.width)]
    }

    fn from_cell(class: usize, [row, col]: [usize; 2], [down, right, height, width]: [f32; 4]) -> Self {
        let side = |log: f32| log.min(7.0).exp() * STRIDE;
        Self {
            class,
            row: (row as f32 + down) * STRIDE,
            col: (col as f32 + right) * STRIDE,
            height: side(height),
            width: side(width),
        }
    }
}
