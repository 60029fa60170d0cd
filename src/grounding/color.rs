//! The `color` detector.

use anyhow::{Result, ensure};
use gamma_tasks::pack::Pack;
use gamma_vision::{Frame, color};
use gamma_world::{classes::ColorRange, detector::DetectorKind, window::Detection};

use crate::detector::Detector;

pub struct Color(Vec<(String, ColorRange)>);

impl Color {
    /// For those of `classes` that have a range.
    pub fn new(pack: &Pack, classes: &[String]) -> Result<Self> {
        let range = |name: &String| Some((name.clone(), pack.spec().classes[name].color?));
        let ranges: Vec<_> = classes.iter().filter_map(range).collect();
        ensure!(!ranges.is_empty(), "the color detector needs a `color` range on at least one of the pack's classes");
        Ok(Self(ranges))
    }
}

impl Detector for Color {
    fn kind(&self) -> DetectorKind {
        DetectorKind::Color
    }

    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>> {
        color::detect(frame, &self.0)
    }
}
