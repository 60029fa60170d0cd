//! What a detector is, and the one that needs no libtorch.

use anyhow::{Result, ensure};
use gamma_memory::{
    pack::{ColorRange, Pack},
    stamp::Stamp,
    window::Detection,
};
use gamma_vision::{Frame, color};

use crate::outside::{self, TopicDetector};

pub trait Detector {
    /// What a window records of it.
    fn name(&self) -> &str;

    /// `frame` is in the pack's frame.
    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>>;
}

/// What a command that reads topics may use. The others need a [`Detector`].
pub enum DetectorOrTopic {
    Detector(Box<dyn Detector>),
    /// Someone else's detector, whose boxes come as messages.
    Topic(Box<TopicDetector>),
}

impl DetectorOrTopic {
    pub fn name(&self) -> &str {
        match self {
            Self::Detector(detector) => detector.name(),
            Self::Topic(_) => outside::NAME,
        }
    }

    pub fn as_topic(&mut self) -> Option<&mut TopicDetector> {
        match self {
            Self::Detector(_) => None,
            Self::Topic(topic) => Some(topic),
        }
    }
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

/// Where grounding gets a sampled frame's boxes.
pub trait BoxSource {
    /// Whether the frame's boxes may yet come. `camera_time` is the stamp of the newest frame.
    fn awaits(&self, _frame: Stamp, _camera_time: Stamp) -> bool {
        false
    }

    /// `None` if nothing has looked at this frame, which does not say that nothing is there.
    fn boxes(&mut self, sample: Sample, frame: &Frame) -> Result<Option<Vec<Detection>>>;
}

impl BoxSource for dyn Detector + '_ {
    fn boxes(&mut self, _: Sample, frame: &Frame) -> Result<Option<Vec<Detection>>> {
        self.detect(frame).map(Some)
    }
}

impl BoxSource for DetectorOrTopic {
    fn awaits(&self, frame: Stamp, camera_time: Stamp) -> bool {
        match self {
            Self::Detector(_) => false,
            Self::Topic(topic) => topic.awaits(frame, camera_time),
        }
    }

    fn boxes(&mut self, sample: Sample, frame: &Frame) -> Result<Option<Vec<Detection>>> {
        match self {
            Self::Detector(detector) => detector.boxes(sample, frame),
            Self::Topic(topic) => topic.take(sample),
        }
    }
}

pub(crate) struct Color(Vec<(String, ColorRange)>);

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
    fn name(&self) -> &str {
        "color"
    }

    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>> {
        color::detect(frame, &self.0)
    }
}
