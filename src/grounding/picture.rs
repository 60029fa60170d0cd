//! A camera's message, left as bytes until the grid samples it.

use anyhow::Result;
use gamma_storage::{
    cdr::Message,
    messages::{CompressedImage, Header, Image},
};
use gamma_vision::{
    Frame,
    decode::{self, RawImage},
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

    pub fn decode(&self) -> Result<Frame> {
        match self {
            Self::Raw(bytes) => {
                let Image { height, width, encoding, is_bigendian, step, data, .. } = &Image::from_cdr(bytes)?;
                decode::raw(&RawImage {
                    height: *height,
                    width: *width,
                    encoding,
                    is_bigendian: *is_bigendian != 0,
                    step: *step,
                    data,
                })
            }
            Self::Compressed(bytes) => {
                let image = CompressedImage::from_cdr(bytes)?;
                decode::compressed(&image.format, &image.data)
            }
        }
    }
}
