//! Pixels: from a camera's message to the policy's frame, the colour detector, and drawing.
//!
//! JPEG and PNG go through the `image` crate, as Debian's OpenCV codecs would bring in GDAL and its dependencies.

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
