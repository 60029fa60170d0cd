//! A residual addition and the norm after it.

use tch::Tensor;

use super::{BLOCK, RUN, WARP, groups_of};
use crate::{Compute, cuda::Launch};

/// A layer norm or, with no bias, an RMS norm. Both tensors are f32.
pub struct Parameters {
    pub weight: Tensor,
    pub bias: Option<Tensor>,
    pub epsilon: f64,
}

/// The sum, and its norm.
pub fn add_norm(compute: &Compute, input: &Tensor, addend: Option<&Tensor>, norm: &Parameters) -> (Tensor, Tensor) {
    let Parameters { weight, bias, epsilon } = norm;
    let width = weight.numel() as i64;
    let Some(gpu) = &compute.gpu else {
        let sum = addend.map_or_else(|| input.shallow_clone(), |addend| input + addend);
        let normed = match bias {
            Some(bias) => sum.layer_norm([width], Some(weight), Some(bias), *epsilon, false),
            None => sum.rms_norm([width], Some(weight), *epsilon),
        };
        return (sum, normed);
    };
    let input = addend.map_or_else(|| input.contiguous(), |addend| input.expand_as(addend).contiguous());
    assert_eq!((input.size().last(), input.kind()), (Some(&width), compute.kind));
    let (addend, normed) = (addend.map(Tensor::contiguous), input.empty_like());
    let sum = addend.as_ref().map(Tensor::empty_like);
    let (rows, threads) = (input.numel() as i64 / width, groups_of(RUN * WARP, width) * WARP);
    let block_rows = (BLOCK / threads).max(1);
    let launch = Launch {
        name: "add_norm",
        source: include_str!("norm.cu"),
        kind: compute.kind,
        constants: &[("WIDTH", width), ("THREADS", threads), ("ROWS", block_rows)],
        blocks: [groups_of(block_rows, rows), 1],
        threads: [threads, block_rows],
    };
    let tensors = [Some(&input), addend.as_ref(), Some(weight), bias.as_ref(), sum.as_ref(), Some(&normed)];
    let arguments: Vec<_> = tensors.into_iter().map(Into::into).chain([rows.into(), (*epsilon).into()]).collect();
    // SAFETY: the four large tensors are contiguous and of one shape, whose rows are as wide as the weight.
    unsafe { gpu.launch(&launch, &arguments) };
    (sum.unwrap_or(input), normed)
}
