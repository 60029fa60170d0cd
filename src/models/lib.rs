//! Neural networks on libtorch. This crate needs no other native library, so it also runs on a bare GPU host.
//!
//! Layers and fields have the names that they have in a checkpoint, so each file can be read beside transformers'.

mod checkpoint;
pub mod compact;
mod compute;
mod cuda;
mod device;
mod layers;
mod ops;
mod pixels;
pub mod qwen;
pub mod sam2;
pub mod sam3;
mod worker;

pub use checkpoint::Checkpoint;
pub use compute::Compute;
pub use device::{device, keep_freed_memory};
pub use tch::Device;
pub use worker::Worker;
