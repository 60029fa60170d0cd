//! The steps between matrix products, each written twice: in libtorch for a CPU, and as one kernel for a GPU.
//!
//! The libtorch form is the definition. `scripts/bench parity --device cuda:0` holds the kernels to transformers too.
#![expect(unsafe_code)]

pub mod activated;
pub mod attention;
pub mod delta_rule;
pub mod low_rank;
pub mod norm;
pub mod rotary;
pub mod swiglu;

/// The numbers that a thread of an element-wise kernel takes, of which every width must be a multiple.
pub const RUN: i64 = 8;
pub const WARP: i64 = 32;
/// The threads of a block, where the work sets no other number.
const BLOCK: i64 = 256;

fn groups_of(size: i64, count: i64) -> i64 {
    (count + size - 1) / size
}
