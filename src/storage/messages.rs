//! Every message that gamma reads and writes, with its ROS type.

use std::fmt;

use anyhow::{Context, Result};
use gamma_bank::{Bank, NewLines, line::BankLine, step::Subgoal};
use gamma_episode::{Directive, Episode, Health, Mark, Tags};
use gamma_harness::{
    agent::Writer,
    claim::{Claims, Proposal},
    decision::Decision,
    tick::TickRecord,
    verdict::{Gate, Verdicts},
};
use gamma_world::{
    stamp::Stamp,
    window::{Tick, Window},
};
use serde::{Deserialize, Serialize};

use crate::{
    cdr::{self, Message},
    overview::Overview,
    stored::{
        Storable,
        current::{self, Setup},
        storable::fields,
    },
};
pub use crate::{
    standard::*,
    stored::current::{ArmStatus, Numbers, PolicyCall},
};

/// A window's new frames. They are kept out of the window, as the layers above the records read no pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frames {
    pub tick: Tick,
    pub images: Vec<CompressedImage>,
}

fields!(Frames => current::Frames { tick, images });

impl Frames {
    /// Whether the window was still open, so that the rest of its frames follow in another message.
    pub fn is_a_first_part(&self) -> bool {
        self.tick.seq > 0 && self.tick.end == Stamp::default()
    }

    pub fn pngs(&self) -> Vec<(Stamp, &[u8])> {
        pngs(&self.images)
    }

    pub fn show_to(&self, writer: &mut dyn Writer) {
        for (stamp, png) in self.pngs() {
            writer.see(stamp, png);
        }
    }
}

/// The window that is still being filled, and the pictures of it that a model is shown. No record holds it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OpenWindow {
    pub window: Window,
    pub images: Vec<CompressedImage>,
}

impl OpenWindow {
    pub fn pngs(&self) -> Vec<(Stamp, &[u8])> {
        pngs(&self.images)
    }
}

fn pngs(images: &[CompressedImage]) -> Vec<(Stamp, &[u8])> {
    images.iter().map(|image| (image.header.stamp, image.data.as_slice())).collect()
}

impl Message for OpenWindow {
    const TYPE: &'static str = "gamma_ros/msg/OpenWindow";

    fn to_cdr(&self) -> Vec<u8> {
        cdr::encode(&(self.window.store(), &self.images))
    }

    fn from_cdr(bytes: &[u8]) -> Result<Self> {
        let (window, images) = cdr::decode(Self::TYPE, bytes)?;
        Ok(Self { window: Window::load(window).with_context(|| cdr::malformed(Self::TYPE))?, images })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timing {
    pub tick: Tick,
    pub stage: String,
    pub seconds: f32,
}

impl Timing {
    /// The `stage` of the whole way, from the arrival of a window's last frame until its subgoal is heard.
    pub const LATENCY: &str = "latency";
}

fields!(Timing => current::Timing { tick, stage, seconds });
fields!(Tags => current::Tags { episode, tags });

/// For rqt. No record holds it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub subgoal: String,
    pub verdicts: Vec<Text>,
    pub bank: Vec<Text>,
}

impl fmt::Display for ArmStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_dry_run { "dry run, " } else { "" })?;
        match (&*self.hold, &*self.prompt) {
            ("", "") => f.write_str("going home"),
            ("", prompt) => write!(f, "acting on \"{prompt}\""),
            (hold, _) => write!(f, "holding: {hold}"),
        }
    }
}

/// For types that have their message's layout themselves.
macro_rules! plain_messages {
    ($($rust:ty = $ros:literal,)*) => {
        $(impl Message for $rust {
            const TYPE: &'static str = $ros;

            fn to_cdr(&self) -> Vec<u8> {
                cdr::encode(self)
            }

            fn from_cdr(bytes: &[u8]) -> Result<Self> {
                cdr::decode(Self::TYPE, bytes)
            }
        })*
    };
}

/// For the logic's types, which travel as their stored ones.
macro_rules! stored_messages {
    ($($name:ident)*) => {
        $(impl Message for $name {
            const TYPE: &'static str = concat!("gamma_ros/msg/", stringify!($name));

            fn to_cdr(&self) -> Vec<u8> {
                cdr::encode(&self.store())
            }

            fn from_cdr(bytes: &[u8]) -> Result<Self> {
                Self::load(cdr::decode(Self::TYPE, bytes)?).with_context(|| cdr::malformed(Self::TYPE))
            }
        })*
    };
}

plain_messages! {
    Header = "std_msgs/msg/Header",
    Text = "std_msgs/msg/String",
    Image = "sensor_msgs/msg/Image",
    CompressedImage = "sensor_msgs/msg/CompressedImage",
    CameraInfo = "sensor_msgs/msg/CameraInfo",
    Transforms = "tf2_msgs/msg/TFMessage",
    JointState = "sensor_msgs/msg/JointState",
    PoseStamped = "geometry_msgs/msg/PoseStamped",
    JointTrajectory = "trajectory_msgs/msg/JointTrajectory",
    Detection2DArray = "vision_msgs/msg/Detection2DArray",
    ArmStatus = "gamma_ros/msg/ArmStatus",
    PolicyCall = "gamma_ros/msg/PolicyCall",
    Setup = "gamma_ros/msg/Setup",
    Overview = "gamma_ros/msg/Overview",
    Summary = "gamma_ros/msg/Summary",
}

stored_messages! {
    Bank BankLine Claims Decision Directive Episode Frames Gate Health Mark NewLines Proposal Subgoal Tags Tick
    TickRecord Timing Verdicts Window
}
