//! Linear layers that read the same input, as one matrix product, with an adapter's correction.

use anyhow::Result;
use tch::Tensor;

use crate::checkpoint::Weights;

pub struct Projection {
    weight: Tensor,
    /// Each layer's name within its decoder layer, and its outputs.
    pub parts: Vec<(&'static str, i64)>,
}

/// A LoRA's `A`, and its scaled `B`. They are never merged, as two adapters share one base.
pub struct Correction {
    pub down: Tensor,
    pub up: Tensor,
}

impl Projection {
    pub fn load(layer: &Weights, inputs: i64, parts: &[(&'static str, i64)]) -> Result<Self> {
        let tensors: Vec<_> = parts.iter().map(|(name, outputs)| (format!("{name}.weight"), *outputs)).collect();
        Ok(Self { weight: layer.get_stacked(&tensors, &[inputs])?, parts: parts.into() })
    }

    pub fn inputs(&self) -> i64 {
        self.weight.size()[1]
    }

    pub fn forward(&self, input: &Tensor, correction: &Option<Correction>) -> Tensor {
        let mut output = input.mm(&self.weight.tr());
        if let Some(Correction { down, up }) = correction {
            let _ = output.addmm_(&input.mm(&down.tr()), &up.tr());
        }
        output
    }
}
