//! The `compact` detector's network, as it is trained. `gamma-compact` has its layout, and detects with its weights.

mod augment;
mod loss;
mod network;
#[cfg(test)]
mod tests;
mod train;
mod weights;

use anyhow::Result;
pub use gamma_compact::ClassBox;
use gamma_compact::{
    check_size,
    peaks::{Peak, peaks},
};
use gamma_convolution::Features;
use network::Network;
use tch::{Device, Kind, Tensor, nn::VarStore};
pub use train::{Crop, Example, Recipe, Trainer};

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

    /// [`gamma_compact::Frozen::detect`] in libtorch. It is the reference that tests and benchmarks compare with.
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

/// Bytes as [batch, height, width, 3] to 0..1 as [batch, 3, height, width].
fn to_input(frames: &Tensor) -> Tensor {
    frames.permute([0, 3, 1, 2]).to_kind(Kind::Float) / 255.0
}
