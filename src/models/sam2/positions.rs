//! The ways in which SAM 2 encodes a place or a time. All are worked out in f32.

use std::f64::consts::TAU;

use tch::Tensor;

use crate::{Compute, layers::grid_positions, ops::rotary::frequencies};

const TEMPERATURE: f64 = 10_000.0;

/// `[side * side, width]`: waves of each token's row, then of its column.
pub fn sine_grid(compute: &Compute, side: i64, width: i64) -> Tensor {
    let turns = (grid_positions(compute, [side, side]) + 1.0) / (side as f64 + 1e-6) * TAU;
    let angles = turns.unsqueeze(-1) * frequencies(compute, width / 2, TEMPERATURE);
    Tensor::stack(&[angles.sin(), angles.cos()], -1).flatten(1, 3)
}

/// From `[times]` to `[times, width]`.
pub fn sine_times(compute: &Compute, times: &Tensor, width: i64) -> Tensor {
    let paired = frequencies(compute, width / 2, TEMPERATURE).repeat_interleave_self_int(2, 0, None);
    let angles = times.unsqueeze(-1) * paired;
    Tensor::cat(&[angles.sin(), angles.cos()], -1)
}

/// Waves of `[points, 2]`, each an x and a y from 0 to 1, in the directions that the checkpoint gives.
pub fn fourier(points: &Tensor, directions: &Tensor) -> Tensor {
    let angles = (points * 2.0 - 1.0).matmul(directions) * TAU;
    Tensor::cat(&[angles.sin(), angles.cos()], -1)
}

/// The column and the row of each token, as `[side * side, 2]`.
pub fn columns_and_rows(compute: &Compute, side: i64) -> Tensor {
    grid_positions(compute, [side, side]).flip([1])
}
