//! The encodings that have each pixel's samples side by side.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use opencv::{core::Mat, imgproc, prelude::*};

use super::{RawImage, samples::Samples};
use crate::{Frame, mat};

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

pub fn names() -> impl Iterator<Item = &'static str> {
    ENCODINGS.into_iter().map(|(name, ..)| name)
}

pub struct Encoding {
    channels: usize,
    sample_bytes: usize,
    conversion: Option<i32>,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        let (name, sample_bytes) = name.strip_suffix("16").map_or((name.into(), 1), |stem| (format!("{stem}8"), 2));
        let &(_, channels, conversion) = ENCODINGS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(&name))?;
        Some(Self { channels, sample_bytes, conversion })
    }

    pub fn decode(&self, image: &RawImage, samples: &mut Samples) -> Result<Frame> {
        let &RawImage { height, width, encoding, is_bigendian, step, data } = image;
        let Self { channels, sample_bytes, conversion } = *self;
        ensure!(channels != 2 || width.is_multiple_of(2), "a {encoding} image must have an even width, not {width}");
        let (rows, step, row_bytes) = (height as usize, step as usize, width as usize * channels * sample_bytes);
        image.check_step(row_bytes)?;
        let needed = step * (rows - 1) + row_bytes;
        image.check_length(needed)?;

        let mut packed: Cow<[u8]> = if step == row_bytes {
            data[..needed].into()
        } else {
            data.chunks(step).take(rows).map(|row| &row[..row_bytes]).collect::<Vec<_>>().concat().into()
        };
        if sample_bytes == 2 {
            packed = samples.narrowed(&packed, is_bigendian).into();
        }
        let Some(conversion) = conversion else {
            return Frame::from_raw(width, height, packed.into_owned())
                .context("the image's size does not fit its data");
        };
        let (flat, mut rgb) = (Mat::from_slice(&packed)?, Mat::default());
        imgproc::cvt_color_def(&flat.reshape(channels as i32, height as i32)?, &mut rgb, conversion)?;
        mat::to_frame(&rgb)
    }
}
