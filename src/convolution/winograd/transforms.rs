//! The three matrices of F(4, 3), from section 4.3 of Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks".
//!
//! Along one axis, four outputs are `Aᵀ ((G weights) ⊙ (Bᵀ inputs))`. A tile takes each matrix along both axes.

use fearless_simd::{Simd, SimdFloat};

use crate::block::Vector;

/// The side of a tile of outputs.
pub const OUTPUTS: usize = 4;
/// The side of the inputs that such a tile reads.
pub const INPUTS: usize = 6;

const G: [[f64; 3]; INPUTS] = [
    [1.0 / 4.0, 0.0, 0.0],
    [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
    [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
    [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
    [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
    [0.0, 0.0, 1.0],
];

/// `G kernel Gᵀ`, from 3x3 to 6x6, both row by row.
pub fn of_kernel(kernel: &[f32]) -> Vec<f32> {
    let entry = |row: usize, col: usize| {
        let terms = kernel.iter().enumerate().map(|(tap, it)| G[row][tap / 3] * f64::from(*it) * G[col][tap % 3]);
        terms.sum::<f64>() as f32
    };
    (0..INPUTS * INPUTS).map(|at| entry(at / INPUTS, at % INPUTS)).collect()
}

/// `Bᵀ d`.
#[inline(always)]
pub fn of_inputs<S: Simd>(d: [Vector<S>; INPUTS]) -> [Vector<S>; INPUTS] {
    let (even, odd) = (d[2].mul_add(-4.0, d[4]), d[1].mul_add(-4.0, d[3]));
    let (even_step, odd_step) = (d[4] - d[2], d[3] - d[1]);
    [
        (d[0] - d[2]).mul_add(4.0, even_step),
        even + odd,
        even - odd,
        odd_step.mul_add(2.0, even_step),
        odd_step.mul_add(-2.0, even_step),
        odd_step.mul_add(-4.0, d[5] - d[3]),
    ]
}

/// `Aᵀ m`.
#[inline(always)]
pub fn of_products<S: Simd>(m: [Vector<S>; INPUTS]) -> [Vector<S>; OUTPUTS] {
    let (inner_sum, inner_difference) = (m[1] + m[2], m[1] - m[2]);
    let (outer_sum, outer_difference) = (m[3] + m[4], m[3] - m[4]);
    [
        m[0] + inner_sum + outer_sum,
        outer_difference.mul_add(2.0, inner_difference),
        outer_sum.mul_add(4.0, inner_sum),
        outer_difference.mul_add(8.0, inner_difference) + m[5],
    ]
}
