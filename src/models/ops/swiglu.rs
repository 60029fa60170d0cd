//! The gated activation of Qwen's MLP.

use tch::Tensor;

use super::{BLOCK, RUN, groups_of};
use crate::{Compute, cuda::Launch};

/// Each row of `both` is a gate, and then what it gates.
pub fn swiglu(compute: &Compute, both: &Tensor) -> Tensor {
    let (rows, width) = (both.size()[0], both.size()[1] / 2);
    let Some(gpu) = &compute.gpu else {
        return both.narrow(1, 0, width).silu() * both.narrow(1, width, width);
    };
    let (both, output) = (both.contiguous(), Tensor::empty([rows, width], (both.kind(), compute.device)));
    let launch = Launch {
        name: "swiglu",
        source: include_str!("swiglu.cu"),
        kind: both.kind(),
        constants: &[("WIDTH", width)],
        blocks: [rows, groups_of(BLOCK * RUN, width)],
        threads: [BLOCK, 1],
    };
    // SAFETY: both are contiguous, with the shapes above.
    unsafe { gpu.launch(&launch, &[(&both).into(), (&output).into()]) };
    output
}
