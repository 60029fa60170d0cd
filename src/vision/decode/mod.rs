//! Camera messages and image files to frames, and back.

mod file;
mod packed;
mod planar;
mod samples;

use std::io::Cursor;

use anyhow::{Result, bail, ensure};
pub use file::upright;
use image::{DynamicImage, ImageFormat};
use samples::Samples;

use crate::Frame;

pub const MAX_SIDE: u32 = 8192;

/// A picture of a known kind that is not all there, as when a USB camera loses a packet. The next one may be whole.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Cut(pub String);

/// The fields of a `sensor_msgs/Image`.
#[derive(Clone, Copy)]
pub struct RawImage<'a> {
    pub height: u32,
    pub width: u32,
    pub encoding: &'a str,
    pub is_bigendian: bool,
    pub step: u32,
    pub data: &'a [u8],
}

/// Reads one camera's pictures.
#[derive(Default)]
pub struct Decoder {
    samples: Samples,
}

impl Decoder {
    pub fn raw(&mut self, image: &RawImage) -> Result<Frame> {
        let &RawImage { height, width, encoding, data, .. } = image;
        ensure!(!data.is_empty(), Cut("the image is empty".into()));
        check_size(width, height)?;
        ensure!(!is_depth(encoding), "the encoding {encoding} is a depth image's; use the colour topic");
        if let Some(encoding) = packed::Encoding::named(encoding) {
            return encoding.decode(image, &mut self.samples);
        }
        if let Some(layout) = planar::Layout::named(encoding) {
            return layout.decode(image);
        }
        let known: Vec<&str> = packed::names().chain(planar::names()).collect();
        bail!("the encoding {encoding:?} is none of {}", known.join(", "))
    }

    /// A JPEG or a PNG. `format` is that field of a `sensor_msgs/CompressedImage`, or empty.
    pub fn compressed(&mut self, format: &str, data: &[u8]) -> Result<Frame> {
        ensure!(!is_depth(format), "the format {format:?} is a depth image's; use the colour topic");
        let picture = file::read(format, data)?;
        let (width, height) = (picture.width(), picture.height());
        // image_transport compresses a Bayer mosaic as if it were grey, and names the encoding first.
        let named = format.split(';').next().unwrap_or_default().trim();
        let is_a_mosaic = named.starts_with("bayer_");
        let encoding = match &picture {
            DynamicImage::ImageLuma8(_) | DynamicImage::ImageLuma16(_) if is_a_mosaic => named,
            DynamicImage::ImageLuma16(_) => "mono16",
            DynamicImage::ImageRgb16(_) => "rgb16",
            _ => return Ok(picture.into_rgb8()),
        };
        let (step, is_bigendian) = (width * u32::from(picture.color().bytes_per_pixel()), cfg!(target_endian = "big"));
        self.raw(&RawImage { height, width, encoding, is_bigendian, step, data: picture.as_bytes() })
    }
}

/// One picture by itself. See [`Decoder::compressed`].
pub fn compressed(format: &str, data: &[u8]) -> Result<Frame> {
    Decoder::default().compressed(format, data)
}

/// `encoding` is an image's, or a compressed image's format.
pub fn is_depth(encoding: &str) -> bool {
    encoding.contains("compressedDepth") || ["16UC1", "32FC1"].iter().any(|depth| encoding.starts_with(depth))
}

pub fn to_png(frame: &Frame) -> Result<Vec<u8>> {
    let mut png = Cursor::new(vec![]);
    frame.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}

fn check_size(width: u32, height: u32) -> Result<()> {
    let fits = |side| (2..=MAX_SIDE).contains(&side);
    ensure!(fits(width) && fits(height), "the image is {width}x{height}, and each side must be 2 to {MAX_SIDE} pixels");
    Ok(())
}

impl RawImage<'_> {
    fn check_step(&self, row_bytes: usize) -> Result<()> {
        let Self { step, width, encoding, .. } = self;
        ensure!(
            *step as usize >= row_bytes,
            "the image's step is {step}, but a row of {width} {encoding} pixels takes {row_bytes} bytes"
        );
        Ok(())
    }

    fn check_length(&self, needed: usize) -> Result<()> {
        let (bytes, Self { height, step, .. }) = (self.data.len(), self);
        ensure!(
            bytes >= needed,
            Cut(format!("the image's data is short: {bytes} bytes, where {height} rows of step {step} need {needed}"))
        );
        Ok(())
    }
}
