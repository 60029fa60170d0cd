//! Convolutions for a small network on a few CPU cores, in `f32`. Start at `layer.rs`.
//!
//! The instructions are chosen as the program runs: AVX2, SSE4.2, NEON or none of them. Every sum has a fixed order, so one
//! machine always gives the same bits, however many of its cores take part.
//!
//! A function that is generic over `Simd` must be `#[inline(always)]`, and must not do its arithmetic in a closure.
//! Otherwise it is compiled without those instructions, and is many times slower.

mod band;
mod block;
mod direct;
mod features;
mod filters;
mod layer;
mod product;
#[cfg(test)]
mod tests;
mod winograd;

pub use features::Features;
pub use filters::{Activation, Filters, Window};
pub use layer::Layer;
