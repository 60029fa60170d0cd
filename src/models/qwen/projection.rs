//! Linear layers that read the same input, as one matrix product, with an adapter's correction.

use anyhow::Result;
use tch::Tensor;

use crate::{Compute, checkpoint::Weights, ops::low_rank::Correction};

pub struct Projection {
    weight: Tensor,
    /// Each layer's name within its decoder layer, and its outputs.
    pub parts: Vec<(&'static str, i64)>,
}

impl Projection {
    pub fn load(layer: &Weights, inputs: i64, parts: &[(&'static str, i64)]) -> Result<Self> {
        let tensors: Vec<_> = parts.iter().map(|(name, outputs)| (format!("{name}.weight"), *outputs)).collect();
        Ok(Self { weight: layer.get_stacked(&tensors, &[inputs])?, parts: parts.into() })
    }

    pub fn inputs(&self) -> i64 {
        self.weight.size()[1]
    }

    pub fn forward(&self, compute: &Compute, input: &Tensor, correction: &Option<Correction>) -> Tensor {
        match correction {
            Some(correction) => correction.product(compute, input, &self.weight),
            None => input.mm(&self.weight.tr()),
        }
    }
}
