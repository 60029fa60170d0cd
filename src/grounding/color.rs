//! The `color` detector.

use anyhow::{Result, ensure};
use gamma_tasks::pack::Pack;
use gamma_vision::{Frame, color};
use gamma_world::{classes::ColorRange, detector::DetectorKind, window::Detection};

use crate::detector::Detector;

pub struct Color(Vec<(String, ColorRange)>);

impl Color {
    pub fn new(pack: &Pack) -> Result<Self> {
        let classes = pack.spec().classes.iter();
        let ranges: Vec<_> = classes.clone().filter_map(|(name, class)| Some((name.clone(), class.color?))).collect();
        ensure!(!ranges.is_empty(), "the color detector needs a `color` range on at least one of the pack's classes");
        let unseen: Vec<&str> =
            classes.filter(|(_, class)| class.color.is_none()).map(|(name, _)| name.as_str()).collect();
        if !unseen.is_empty() {
            log::warn!(
                "these classes have no `color` range, so the color detector will never see them: {}",
                unseen.join(", ")
            );
        }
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
