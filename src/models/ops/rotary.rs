//! Rotary positions over an image's two axes.

use tch::{Kind, Tensor};

use super::{BLOCK, RUN, groups_of};
use crate::{Compute, cuda::Launch};

/// `[tokens, head / 2, 2]`: a cosine and a sine for each pair of a head's numbers.
pub struct Turns(Tensor);

impl Turns {
    /// `positions` is `[tokens, 2]`. Each axis turns half of a head.
    pub fn new(compute: &Compute, positions: &Tensor, head: i64, theta: f64) -> Self {
        let angles = (positions.unsqueeze(-1) * frequencies(compute, head / 2, theta)).flatten(1, 2);
        Self(Tensor::stack(&[angles.cos(), angles.sin()], -1))
    }
}

/// One for each pair of `width` numbers.
pub fn frequencies(compute: &Compute, width: i64, theta: f64) -> Tensor {
    Tensor::pow_scalar(theta, &(compute.count(width / 2) * 2.0 / width as f64)).reciprocal()
}

/// Turns each pair of neighbours in the queries and keys of `[batch, tokens, 3 * width]`.
pub fn rotate(compute: &Compute, qkv: Tensor, turns: &Turns) -> Tensor {
    let qkv = qkv.contiguous();
    rotate_in_place(compute, &qkv, 2 * qkv.size()[2] / 3, turns);
    qkv
}

/// Turns each pair of neighbours in the first `turned` columns of a contiguous `[batch, tokens, width]`.
pub fn rotate_in_place(compute: &Compute, rows: &Tensor, turned: i64, Turns(turns): &Turns) {
    let size = rows.size();
    let (batch, tokens, width, head) = (size[0], size[1], size[2], 2 * turns.size()[1]);
    assert_eq!((turns.size()[0], turns.kind()), (tokens, Kind::Float));
    assert!(rows.is_contiguous() && turned <= width);
    let Some(gpu) = &compute.gpu else {
        let pairs = rows.narrow(2, 0, turned).view([batch, tokens, -1, head / 2, 2]);
        let _ = pairs.view_as_complex().g_mul_(&turns.unsqueeze(1).view_as_complex());
        return;
    };
    let threads = BLOCK.min(groups_of(RUN, turned));
    let launch = Launch {
        name: "rotate",
        source: include_str!("rotary.cu"),
        kind: rows.kind(),
        constants: &[("WIDTH", width), ("TURNED", turned), ("HEAD", head)],
        blocks: [batch * tokens, groups_of(threads * RUN, turned)],
        threads: [threads, 1],
    };
    // SAFETY: both are contiguous, with the shapes above.
    unsafe { gpu.launch(&launch, &[rows.into(), turns.into(), tokens.into()]) };
}
