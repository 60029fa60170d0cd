//! Pixels: from a camera's message to the policy's frame, the colour detector, and drawing.

mod canvas;
pub mod color;
pub mod decode;
pub mod fit;
pub mod mask;
mod mat;
pub mod overlay;
pub mod pil;

pub use canvas::{Canvas, tile};
/// A picture as rows of RGB bytes.
pub use image::RgbImage as Frame;
