//! JPEG and PNG files.

use std::io::Cursor;

use anyhow::{Context, Result, bail, ensure};
use image::{DynamicImage, GrayImage, ImageDecoder, ImageReader, codecs::png::PngDecoder};
use zune_jpeg::{
    JpegDecoder,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use super::{Cut, check_size};
use crate::Frame;

const JPEG_START: &[u8] = &[0xFF, 0xD8];
const JPEG_SCAN: &[u8] = &[0xFF, 0xDA];
const JPEG_END: &[u8] = &[0xFF, 0xD9];
const PNG_START: &[u8] = b"\x89PNG";

/// As it is stored, whatever its EXIF says. `format` is what its message calls it, or empty.
pub fn read(format: &str, data: &[u8]) -> Result<DynamicImage> {
    let starts_as = |start: &[u8]| data.starts_with(start) || start.starts_with(data);
    ensure!(!data.is_empty(), Cut("the image is empty".into()));
    if starts_as(JPEG_START) {
        jpeg(data)
    } else if starts_as(PNG_START) {
        png(data)
    } else if format.is_empty() {
        bail!("the image is no JPEG or PNG")
    } else {
        bail!("the image, of format {format:?}, is no JPEG or PNG")
    }
}

/// A photo as a viewer shows it, by its EXIF, and its width and height as it is stored.
pub fn upright(data: &[u8]) -> Result<(Frame, (u32, u32))> {
    let mut picture = read("", data)?;
    let stored_size = (picture.width(), picture.height());
    picture
        .apply_orientation(ImageReader::new(Cursor::new(data)).with_guessed_format()?.into_decoder()?.orientation()?);
    Ok((picture.into_rgb8(), stored_size))
}

/// The `image` crate would fill what is missing with grey, and say nothing.
fn jpeg(data: &[u8]) -> Result<DynamicImage> {
    let cut = || Cut("the JPEG is cut short or damaged".into());
    // A driver's buffer may go on in zeros, which a decoder would take for the rest of a picture that was cut.
    let data = &data[..data.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)];
    // Some cameras leave out the end marker, or pad their headers. Only the picture's own data must be faultless.
    let ended = [data, JPEG_END].concat();
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&ended), options.set_strict_mode(false));
    decoder.decode_headers().with_context(cut)?;
    let options = options.set_strict_mode(true);
    decoder.set_options(options);
    let info = decoder.info().with_context(cut)?;
    // A progressive one may end after any scan, so only its own end marker says that none is missing.
    let last = |marker: &[u8]| data.windows(2).rposition(|pair| pair == marker);
    ensure!(!info.sof.is_progressive() || last(JPEG_END) > last(JPEG_SCAN), cut());
    let (width, height) = (info.width.into(), info.height.into());
    check_size(width, height)?;
    let picture = if decoder.input_colorspace() == Some(ColorSpace::Luma) {
        decoder.set_options(options.jpeg_set_out_colorspace(ColorSpace::Luma));
        GrayImage::from_raw(width, height, decoder.decode().with_context(cut)?).map(DynamicImage::from)
    } else {
        Frame::from_raw(width, height, decoder.decode().with_context(cut)?).map(DynamicImage::from)
    };
    picture.with_context(cut)
}

fn png(data: &[u8]) -> Result<DynamicImage> {
    let cut = || Cut("the PNG is cut short or damaged".into());
    let decoder = PngDecoder::new(Cursor::new(data)).with_context(cut)?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    DynamicImage::from_decoder(decoder).with_context(cut)
}
