//! Several detectors as one, each for some of the pack's classes.

use anyhow::Result;
use gamma_vision::Frame;
use gamma_world::{detector::DetectorKind, window::Detection};

use crate::detector::{Boxes, Detector};

pub struct ByClass {
    /// The one that was chosen, by which windows and adapters know the whole.
    pub chosen: DetectorKind,
    /// Each with the classes whose boxes count.
    pub parts: Vec<(Box<dyn Detector>, Vec<String>)>,
}

impl Detector for ByClass {
    fn kind(&self) -> DetectorKind {
        self.chosen
    }

    fn kinds(&self) -> Vec<DetectorKind> {
        self.parts.iter().map(|(detector, _)| detector.kind()).collect()
    }

    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>> {
        self.detect_for_tracking(frame).map(|boxes| boxes.detections)
    }

    fn detect_for_tracking(&mut self, frame: &Frame) -> Result<Boxes> {
        let mut all = Boxes::default();
        for (detector, classes) in &mut self.parts {
            let Boxes { detections, faint } = detector.detect_for_tracking(frame)?;
            all.detections.extend(detections.into_iter().filter(|found| classes.contains(&found.class)));
            all.faint.extend(faint.into_iter().filter(|found| classes.contains(&found.class)));
        }
        Ok(all)
    }
}
