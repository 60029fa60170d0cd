//! What a detector is.

use anyhow::Result;
use gamma_vision::Frame;
use gamma_world::{detector::DetectorKind, stamp::Stamp, window::Detection};

pub trait Detector {
    fn kind(&self) -> DetectorKind;

    /// `frame` is in the pack's frame.
    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>>;
}

/// What is known of a sampled frame, besides its pixels.
#[derive(Clone, Copy)]
pub struct Sample {
    pub stamp: Stamp,
    /// Whether it is the first of the demonstration or of the execution.
    pub opens_phase: bool,
    /// The width and height of the camera's picture, before it was brought into the pack's frame.
    pub picture_size: (u32, u32),
}
