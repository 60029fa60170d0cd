//! Neural networks on libtorch. This crate needs no other native library, so it also runs on a bare GPU host.

pub mod compact;
mod device;

pub use device::{device, prepare_cpu};
pub use tch::Device;
