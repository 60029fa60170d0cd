//! Decoding one camera's pictures, of which some may be cut. Every command that reads a camera goes on past those.

use anyhow::{Error, Result};
use gamma_vision::{
    Frame,
    decode::{Cut, Decoder},
};
use gamma_world::stamp::Stamp;

use crate::picture::Picture;

/// A camera that has begun with this many cut pictures will give no whole one.
const MAX_CUT_AT_FIRST: u32 = 100;
/// One picture may be garbled. This many in a row are in an encoding that cannot be read.
const MAX_UNKNOWN_IN_A_ROW: u32 = 5;

#[derive(Default)]
pub struct FrameReader {
    decoder: Decoder,
    has_read_one: bool,
    has_judged_colour: bool,
    /// The pictures since the last whole one, and why the last of them was left out.
    left_out: Option<(u32, Error)>,
}

impl FrameReader {
    /// `None` for a picture that is left out. The first of several in a row is warned of.
    pub fn read(&mut self, stamp: Stamp, picture: &Picture) -> Result<Option<Frame>> {
        let error = match picture.decode_with(&mut self.decoder) {
            Ok(frame) => {
                self.has_read_one = true;
                self.left_out = None;
                self.warn_once_if_grey(&frame, picture);
                return Ok(Some(frame));
            }
            Err(error) => error,
        };
        let count = self.left_out.as_ref().map_or(1, |(count, _)| count.saturating_add(1));
        let is_hopeless = match (error.is::<Cut>(), self.has_read_one) {
            (true, true) => false,
            (true, false) => count >= MAX_CUT_AT_FIRST,
            (false, true) => count >= MAX_UNKNOWN_IN_A_ROW,
            (false, false) => true,
        };
        if is_hopeless {
            return Err(error.context(format!("cannot read the frame stamped {stamp}")));
        }
        if count == 1 {
            log::warn!("the frame stamped {stamp} is left out, with any like it that follow: {error:#}");
        }
        self.left_out = Some((count, error));
        Ok(None)
    }

    /// At a recording's end. It fails if there were pictures, and none could be read.
    pub fn finish(&mut self) -> Result<()> {
        match self.left_out.take() {
            Some((_, error)) if !self.has_read_one => Err(error.context("the camera gave no whole image")),
            _ => Ok(()),
        }
    }

    fn warn_once_if_grey(&mut self, frame: &Frame, picture: &Picture) {
        // A camera's first frames may be all black.
        if self.has_judged_colour || frame.pixels().all(|pixel| pixel == frame.get_pixel(0, 0)) {
            return;
        }
        self.has_judged_colour = true;
        if frame.pixels().any(|pixel| pixel.0 != [pixel[0]; 3]) {
            return;
        }
        let encoding = picture.encoding().unwrap_or_default();
        let remedy = if encoding.starts_with("yuv") && encoding.ends_with("mono8") {
            "image_transport has dropped the colour of this YUV camera; read its raw topic, or have it publish rgb8"
        } else {
            "if the camera has a colour topic, read that"
        };
        log::warn!("the pictures are grey. They are read as they are, so nothing is found by its colour; {remedy}");
    }
}
