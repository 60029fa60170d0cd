//! Sine codes of places in the picture.

use std::f64::consts::TAU;

use tch::Tensor;

use crate::{Compute, layers::grid_positions, ops::rotary::frequencies};

pub struct SineCode(Tensor);

impl SineCode {
    /// It gives `width / 2` numbers for each coordinate.
    pub fn new(compute: &Compute, width: i64) -> Self {
        Self(frequencies(compute, width / 2, 10_000.0) * TAU)
    }

    /// The last axis holds coordinates from 0 to 1, in f32.
    pub fn of(&self, coordinates: &Tensor) -> Tensor {
        let angles = coordinates.unsqueeze(-1) * &self.0;
        Tensor::stack(&[angles.sin(), angles.cos()], -1).flatten(-3, -1)
    }

    /// `[grid * grid, width]`.
    pub fn of_grid(&self, compute: &Compute, grid: i64) -> Tensor {
        compute.adopt(&self.of(&((grid_positions(compute, [grid, grid]) + 1.0) / (grid as f64 + 1e-6))))
    }
}
