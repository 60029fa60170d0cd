//! How a camera is sampled: how often, and into which frame.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct TickSpec {
    /// The length of a window, a whole multiple of the stride. Default: 0.8.
    pub seconds: f64,
    /// Seconds between the frames that a model sees. A window needs a frame this often. Default: 0.2.
    pub frame_stride: f64,
    /// The most frames a second that are tracked, from 1 to 120. Those of the stride always are. Default: 15.
    pub tracking_rate: f64,
    /// How long a completion waits after its evidence holds. Default: 0.
    pub handoff_ticks: u32,
}

impl Default for TickSpec {
    fn default() -> Self {
        Self { seconds: 0.8, frame_stride: 0.2, tracking_rate: 15.0, handoff_ticks: 0 }
    }
}

impl TickSpec {
    pub fn stride(&self) -> Duration {
        Duration::from_micros((self.frame_stride * 1e6).round() as u64)
    }

    /// How many frames are tracked in a stride, at most.
    pub fn frames_a_stride(&self) -> u32 {
        ((self.frame_stride * self.tracking_rate).round() as u32).max(1)
    }

    /// The strides in each window.
    pub fn frames(&self) -> u32 {
        (self.seconds / self.frame_stride).round() as u32
    }
}

/// The policy's image frame, in which every point is given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrameSpec {
    /// Of the policy's image, in which every `<row, col>` is given. From 32 to 2048 pixels.
    pub height: u32,
    /// The same.
    pub width: u32,
    /// How the camera's picture gets there: `pad` (centred on black), `crop` (its centre) or `squash`.
    pub fit: Fit,
}

/// How a picture of another shape is brought into the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    /// All of it, centred on black.
    Pad,
    /// Its centre, filling the frame.
    Crop,
    /// All of it, stretched.
    Squash,
}
