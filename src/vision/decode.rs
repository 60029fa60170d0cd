//! Camera messages and image files to frames, and back.

use std::{borrow::Cow, io::Cursor};

use anyhow::{Context, Result, bail, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use opencv::{core::Mat, imgproc, prelude::*};

use crate::{Frame, mat};

pub const MAX_SIDE: u32 = 8192;

/// The fields of a `sensor_msgs/Image`.
pub struct RawImage<'a> {
    pub height: u32,
    pub width: u32,
    pub encoding: &'a str,
    pub is_bigendian: bool,
    pub step: u32,
    pub data: &'a [u8],
}

/// An 8-bit encoding, its channels, and the conversion to RGB. OpenCV names a Bayer pattern by its second row.
const ENCODINGS: [(&str, usize, Option<i32>); 15] = [
    ("rgb8", 3, None),
    ("bgr8", 3, Some(imgproc::COLOR_BGR2RGB)),
    ("rgba8", 4, Some(imgproc::COLOR_RGBA2RGB)),
    ("bgra8", 4, Some(imgproc::COLOR_BGRA2RGB)),
    ("mono8", 1, Some(imgproc::COLOR_GRAY2RGB)),
    ("8UC1", 1, Some(imgproc::COLOR_GRAY2RGB)),
    ("8UC3", 3, Some(imgproc::COLOR_BGR2RGB)),
    ("yuv422", 2, Some(imgproc::COLOR_YUV2RGB_UYVY)),
    ("uyvy", 2, Some(imgproc::COLOR_YUV2RGB_UYVY)),
    ("yuv422_yuy2", 2, Some(imgproc::COLOR_YUV2RGB_YUY2)),
    ("yuyv", 2, Some(imgproc::COLOR_YUV2RGB_YUY2)),
    ("bayer_rggb8", 1, Some(imgproc::COLOR_BayerBG2RGB)),
    ("bayer_bggr8", 1, Some(imgproc::COLOR_BayerRG2RGB)),
    ("bayer_gbrg8", 1, Some(imgproc::COLOR_BayerGR2RGB)),
    ("bayer_grbg8", 1, Some(imgproc::COLOR_BayerGB2RGB)),
];

fn check_size(width: u32, height: u32) -> Result<()> {
    let fits = |side| (2..=MAX_SIDE).contains(&side);
    ensure!(fits(width) && fits(height), "the image is {width}x{height}, and each side must be 2 to {MAX_SIDE} pixels");
    Ok(())
}

pub fn raw(image: &RawImage) -> Result<Frame> {
    let &RawImage { height, width, encoding, step, data, .. } = image;
    check_size(width, height)?;
    let (name, sample_bytes) = encoding.strip_suffix("16").map_or((encoding.into(), 1), |stem| (format!("{stem}8"), 2));
    let Some(&(_, channels, conversion)) = ENCODINGS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(&name))
    else {
        ensure!(
            !matches!(encoding, "16UC1" | "32FC1"),
            "the encoding {encoding} is a depth image's; use the colour topic"
        );
        bail!("the encoding {encoding:?} is none of {}", ENCODINGS.map(|(known, ..)| known).join(", "));
    };
    ensure!(channels != 2 || width.is_multiple_of(2), "a {encoding} image must have an even width, not {width}");

    let (rows, step, row_bytes) = (height as usize, step as usize, width as usize * channels * sample_bytes);
    ensure!(
        step >= row_bytes,
        "the image's step is {step}, but a row of {width} {encoding} pixels takes {row_bytes} bytes"
    );
    let needed = step * (rows - 1) + row_bytes;
    ensure!(
        data.len() >= needed,
        "the image's data is short: {} bytes, where {rows} rows of step {step} need {needed}",
        data.len()
    );

    let rows_of = || data.chunks(step).take(rows).map(|row| &row[..row_bytes]);
    let packed: Cow<[u8]> = match sample_bytes {
        1 if step == row_bytes => data[..needed].into(),
        1 => rows_of().collect::<Vec<_>>().concat().into(),
        _ => rows_of().flat_map(|row| row.iter().skip(usize::from(!image.is_bigendian)).step_by(2)).copied().collect(),
    };
    let Some(conversion) = conversion else {
        return Frame::from_raw(width, height, packed.into_owned()).context("the image's size does not fit its data");
    };
    let mut rgb = Mat::default();
    imgproc::cvt_color_def(&Mat::from_slice(&packed)?.reshape(channels as i32, height as i32)?, &mut rgb, conversion)?;
    mat::to_frame(&rgb)
}

/// A JPEG or a PNG. `format` is that field of a `sensor_msgs/CompressedImage`, or empty.
pub fn compressed(format: &str, data: &[u8]) -> Result<Frame> {
    ensure!(!format.contains("compressedDepth"), "the format {format:?} is a depth image's; use the colour topic");
    let unreadable = || {
        format!(
            "the image{} is no whole JPEG or PNG",
            if format.is_empty() { String::new() } else { format!(", of format {format:?},") }
        )
    };
    let decoder = ImageReader::new(Cursor::new(data)).with_guessed_format()?.into_decoder().with_context(unreadable)?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let encoding = format.split(';').next().unwrap_or_default().trim();
    match DynamicImage::from_decoder(decoder).with_context(unreadable)? {
        // image_transport compresses a Bayer mosaic as if it were grey.
        DynamicImage::ImageLuma8(mosaic) if encoding.starts_with("bayer_") => {
            raw(&RawImage { height, width, encoding, is_bigendian: false, step: width, data: &mosaic })
        }
        image => Ok(image.into_rgb8()),
    }
}

pub fn to_png(frame: &Frame) -> Result<Vec<u8>> {
    let mut png = Cursor::new(vec![]);
    frame.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}
