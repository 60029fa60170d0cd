//! A camera's message, left as bytes until the grid samples it.

use anyhow::{Context, Result};
use gamma_storage::{
    cdr::Message,
    messages::{CompressedImage, Header, Image},
};
use gamma_vision::{
    Frame,
    decode::{Cut, Decoder, RawImage},
};
use gamma_world::stamp::Stamp;

pub enum Picture {
    Raw(Vec<u8>),
    Compressed(Vec<u8>),
}

impl Picture {
    /// How to wrap the messages of a topic with this type. `None` if it is no camera's.
    pub fn for_type(ros_type: &str) -> Option<fn(Vec<u8>) -> Self> {
        match ros_type {
            Image::TYPE => Some(Self::Raw),
            CompressedImage::TYPE => Some(Self::Compressed),
            _ => None,
        }
    }

    pub fn stamp(&self) -> Result<Stamp> {
        let (Self::Raw(bytes) | Self::Compressed(bytes)) = self;
        Ok(Header::from_cdr(bytes)?.stamp)
    }

    /// The encoding, or a compressed image's format.
    pub fn encoding(&self) -> Result<String> {
        match self {
            Self::Raw(bytes) => Ok(Image::from_cdr(bytes)?.encoding),
            Self::Compressed(bytes) => Ok(CompressedImage::from_cdr(bytes)?.format),
        }
    }

    pub fn decode(&self) -> Result<Frame> {
        self.decode_with(&mut Decoder::default())
    }

    pub fn is_cut(&self) -> bool {
        self.decode().is_err_and(|error| error.is::<Cut>())
    }

    pub fn decode_with(&self, decoder: &mut Decoder) -> Result<Frame> {
        let cut = || Cut("the message is cut short".into());
        match self {
            Self::Raw(bytes) => {
                let Image { height, width, encoding, is_bigendian, step, data, .. } =
                    &Image::from_cdr(bytes).with_context(cut)?;
                decoder.raw(&RawImage {
                    height: *height,
                    width: *width,
                    encoding,
                    is_bigendian: *is_bigendian != 0,
                    step: *step,
                    data,
                })
            }
            Self::Compressed(bytes) => {
                let image = CompressedImage::from_cdr(bytes).with_context(cut)?;
                decoder.compressed(&image.format, &image.data)
            }
        }
    }
}
