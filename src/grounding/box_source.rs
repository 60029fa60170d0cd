//! Where grounding gets its boxes: from a detector of its own, or from a topic.

use anyhow::Result;
use gamma_vision::Frame;
use gamma_world::{detector::DetectorKind, stamp::Stamp};

use crate::{
    detector::{Boxes, Detector, Duty, Sample},
    outside::TopicDetector,
};

pub trait BoxSource {
    /// Whether the frame's boxes may yet come. `camera_time` is the stamp of the newest frame.
    fn awaits(&self, _frame: Stamp, _duty: Duty, _camera_time: Stamp) -> bool {
        false
    }

    /// `None` if nothing has looked at this frame, which does not say that nothing is there.
    fn boxes(&mut self, sample: Sample, frame: &Frame) -> Result<Option<Boxes>>;
}

impl BoxSource for dyn Detector + '_ {
    fn boxes(&mut self, _: Sample, frame: &Frame) -> Result<Option<Boxes>> {
        self.detect_for_tracking(frame).map(Some)
    }
}

impl BoxSource for DetectorOrTopic {
    fn awaits(&self, frame: Stamp, duty: Duty, camera_time: Stamp) -> bool {
        match self {
            Self::Detector(_) => false,
            Self::Topic(topic) => topic.awaits(frame, duty, camera_time),
        }
    }

    fn boxes(&mut self, sample: Sample, frame: &Frame) -> Result<Option<Boxes>> {
        match self {
            Self::Detector(detector) => detector.boxes(sample, frame),
            Self::Topic(topic) => Ok(topic.take(sample)?.map(Boxes::from)),
        }
    }
}

/// What a command that reads topics may use. The others need a [`Detector`].
pub enum DetectorOrTopic {
    Detector(Box<dyn Detector>),
    /// Someone else's detector, whose boxes come as messages.
    Topic(Box<TopicDetector>),
}

impl DetectorOrTopic {
    pub fn kind(&self) -> DetectorKind {
        match self {
            Self::Detector(detector) => detector.kind(),
            Self::Topic(_) => DetectorKind::Topic,
        }
    }

    /// Each detector that has a part in it.
    pub fn kinds(&self) -> Vec<DetectorKind> {
        match self {
            Self::Detector(detector) => detector.kinds(),
            Self::Topic(_) => vec![DetectorKind::Topic],
        }
    }

    pub fn as_topic(&mut self) -> Option<&mut TopicDetector> {
        match self {
            Self::Detector(_) => None,
            Self::Topic(topic) => Some(topic),
        }
    }
}
