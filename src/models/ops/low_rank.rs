//! A matrix product with an adapter's correction.

use tch::{Kind, Tensor};

use super::{BLOCK, RUN, groups_of};
use crate::{Compute, cuda::Launch};

/// Up to this many tokens, the products are so small that cuBLAS spends its time in starting them.
const FEW_TOKENS: i64 = 8;

/// A LoRA's `A`, and its scaled `B`. They are never merged, as two adapters share one base.
pub struct Correction {
    /// `[rank, inputs]`.
    pub down: Tensor,
    /// `[rank, outputs]`.
    pub up: Tensor,
}

impl Correction {
    /// `input` times the transposed `weight`, corrected.
    pub fn product(&self, compute: &Compute, input: &Tensor, weight: &Tensor) -> Tensor {
        let (tokens, inputs) = (input.size()[0], input.size()[1]);
        let (rank, outputs) = (self.up.size()[0], self.up.size()[1]);
        let (Some(gpu), ..=FEW_TOKENS) = (&compute.gpu, tokens) else {
            return input.mm(&weight.tr()).addmm_(&input.mm(&self.down.tr()), &self.up);
        };
        let (input, low) = (input.contiguous(), Tensor::empty([tokens, rank], (Kind::Float, compute.device)));
        assert!(self.down.is_contiguous() && self.up.is_contiguous() && inputs % RUN == 0);
        let constants = &[("RANK", rank), ("INPUTS", inputs), ("OUTPUTS", outputs), ("THREADS", BLOCK)];
        let kernel = |name, blocks| Launch {
            name,
            source: include_str!("low_rank.cu"),
            kind: compute.kind,
            constants,
            blocks: [blocks, tokens],
            threads: [BLOCK, 1],
        };
        // SAFETY: all are contiguous, with the shapes that the constants give. The product only reads `input`.
        unsafe {
            let arguments = [&input, &self.down, &low].map(Into::into);
            let output = gpu.launch_beside(&kernel("project_down", rank), &arguments, || input.mm(&weight.tr()));
            gpu.launch(&kernel("add_up", groups_of(BLOCK, outputs)), &[&low, &self.up, &output].map(Into::into));
            output
        }
    }
}
