//! A recorded picture, as a page holds it.

use base64::prelude::*;
use gamma_storage::messages::CompressedImage;
use image::{ImageFormat, codecs::jpeg::JpegEncoder};
use serde::Serialize;

const JPEG_QUALITY: u8 = 85;

#[derive(Serialize)]
pub struct Picture {
    width: u32,
    height: u32,
    /// In base 64.
    jpeg: String,
}

impl Picture {
    /// `None` for one that cannot be read.
    pub fn new(png: &CompressedImage) -> Option<Self> {
        let picture = image::load_from_memory_with_format(&png.data, ImageFormat::Png).ok()?.into_rgb8();
        let mut jpeg = vec![];
        JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&picture).ok()?;
        Some(Self { width: picture.width(), height: picture.height(), jpeg: BASE64_STANDARD.encode(jpeg) })
    }
}
