//! The innermost loop, where most of the time goes: a few pixels' inputs, times the weights of one block of outputs.

use fearless_simd::{Simd, SimdBase, SimdFloat};

use crate::block::{Block, Vector, load};

/// The most pixels whose sums fit AVX2's sixteen registers, beside a block of weights and one input.
pub const WIDE: usize = 6;
/// The fewest pixels that keep both of a core's multipliers busy.
pub const NARROW: usize = 4;
/// How far ahead weights are asked for. A network's outgrow the second-level cache, and the CPU by itself fetches them too late.
const PREFETCH_BLOCKS: usize = 96;

/// Adds `inputs[pixel * step + i] * weights[i]`, over every `i`, to `sums[pixel]`.
#[inline(always)]
pub fn accumulate<S: Simd, const PIXELS: usize>(
    simd: S,
    sums: &mut [Vector<S>; PIXELS],
    inputs: &[f32],
    step: usize,
    weights: &[Block],
) {
    // With lengths that the compiler knows to be equal, the loop checks no bounds.
    let mut runs = [inputs; PIXELS];
    for (pixel, run) in runs.iter_mut().enumerate() {
        *run = &inputs[pixel * step..][..weights.len()];
    }
    for (i, block) in weights.iter().enumerate() {
        prefetch(std::ptr::from_ref(block).wrapping_add(PREFETCH_BLOCKS));
        let weight = load(simd, block);
        for pixel in 0..PIXELS {
            sums[pixel] = weight.mul_add(Vector::splat(simd, runs[pixel][i]), sums[pixel]);
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code)]
#[inline(always)]
fn prefetch(block: *const Block) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 has the instruction. It is only a hint, and faults on no address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(block.cast()) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_: *const Block) {}

/// How many of the pixels that are `left` to take at once: [`WIDE`], [`NARROW`] or one.
pub fn group_size(left: usize) -> usize {
    match left {
        ..NARROW => 1,
        _ if left < WIDE || left == 2 * NARROW => NARROW,
        _ => WIDE,
    }
}
