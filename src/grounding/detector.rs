//! What a detector is.

use anyhow::Result;
use gamma_vision::Frame;
use gamma_world::{detector::DetectorKind, stamp::Stamp, window::Detection};

pub trait Detector {
    fn kind(&self) -> DetectorKind;

    /// Each detector that has a part in it.
    fn kinds(&self) -> Vec<DetectorKind> {
        vec![self.kind()]
    }

    /// `frame` is in the pack's frame.
    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>>;

    /// With the faint boxes too, for a detector whose scores tell those from noise.
    fn detect_for_tracking(&mut self, frame: &Frame) -> Result<Boxes> {
        self.detect(frame).map(Boxes::from)
    }
}

#[derive(Default)]
pub struct Boxes {
    pub detections: Vec<Detection>,
    /// Those that score under the pack's `min_score`, as a blurred or half-hidden object does.
    pub faint: Vec<Detection>,
}

impl From<Vec<Detection>> for Boxes {
    fn from(detections: Vec<Detection>) -> Self {
        Self { detections, faint: vec![] }
    }
}

/// What is known of a sampled frame, besides its pixels.
#[derive(Clone, Copy)]
pub struct Sample {
    pub stamp: Stamp,
    pub duty: Duty,
    /// The width and height of the camera's picture, before it was brought into the pack's frame.
    pub picture_size: (u32, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    /// It is the first of the demonstration or of the execution.
    OpensPhase,
    /// It is the frame of one of the pack's strides.
    FillsSlot,
    /// Only the tracker reads it, and nothing is missing without it.
    Between,
}

/// Two boxes that are closer than this, in the weaker one's sizes, are one object.
const SAME_OBJECT: f32 = 0.3;

/// Two boxes of one class may be parts of a long thing. Those of two classes may be long things side by side.
pub fn is_same_object(stronger: &Detection, weaker: &Detection) -> bool {
    let sides =
        if stronger.class == weaker.class { [weaker.bounds().longer_side(); 2] } else { [weaker.height, weaker.width] };
    ((stronger.row - weaker.row) / sides[0]).hypot((stronger.col - weaker.col) / sides[1]) < SAME_OBJECT
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_things_side_by_side_are_two_objects() {
        let handle =
            |class: &str, row, col| Detection { class: class.into(), score: 0.7, row, col, height: 80.0, width: 10.0 };
        let top = handle("top drawer", 140.0, 100.0);
        assert!(!is_same_object(&top, &handle("middle drawer", 152.0, 120.0)));
        assert!(is_same_object(&top, &handle("middle drawer", 152.0, 101.0)));
    }
}
