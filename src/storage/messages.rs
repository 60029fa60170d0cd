//! The standard messages that gamma reads and writes, and the ROS type of each of its own.

use std::fmt;

use gamma_arm::primitive::{Effect, Primitive};
use gamma_memory::{
    agents::{Claims, Proposal, Writer},
    bank::{Bank, BankLine},
    episode::{Directive, Episode, Health, Mark},
    geometry::Pose,
    harness::{Decision, Gate, Verdicts},
    setup::{Setting, Setup},
    stamp::Stamp,
    step::Subgoal,
    tick::TickRecord,
    window::{Tick, Window},
};
use serde::{Deserialize, Serialize};

use crate::cdr::Message;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub stamp: Stamp,
    pub frame_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub header: Header,
    pub height: u32,
    pub width: u32,
    pub encoding: String,
    pub is_bigendian: u8,
    pub step: u32,
    #[serde(with = "serde_bytes")]
    pub data: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompressedImage {
    pub header: Header,
    pub format: String,
    #[serde(with = "serde_bytes")]
    pub data: Vec<u8>,
}

/// Up to the last field that gamma reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CameraInfo {
    pub header: Header,
    pub height: u32,
    pub width: u32,
    pub distortion_model: String,
    pub d: Vec<f64>,
    pub k: [f64; 9],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointState {
    pub header: Header,
    pub name: Vec<String>,
    pub position: Vec<f64>,
    pub velocity: Vec<f64>,
    pub effort: Vec<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PoseStamped {
    pub header: Header,
    pub pose: Pose,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointTrajectory {
    pub header: Header,
    pub joint_names: Vec<String>,
    pub points: Vec<TrajectoryPoint>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrajectoryPoint {
    pub positions: Vec<f64>,
    pub velocities: Vec<f64>,
    pub accelerations: Vec<f64>,
    pub effort: Vec<f64>,
    /// A `Duration` has the fields of a `Time`.
    pub time_from_start: Stamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Detection2DArray {
    pub header: Header,
    pub detections: Vec<Detection2D>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Detection2D {
    pub header: Header,
    pub results: Vec<ObjectHypothesisWithPose>,
    pub bbox: BoundingBox2D,
    pub id: String,
}

/// With its nested messages written out, which is the same in CDR.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ObjectHypothesisWithPose {
    pub class_id: String,
    pub score: f64,
    pub pose: Pose,
    pub covariance: [[f64; 6]; 6],
}

/// With its `center` written out: `x` runs right and `y` down, in pixels, and `theta` is in radians.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BoundingBox2D {
    pub x: f64,
    pub y: f64,
    pub theta: f64,
    pub size_x: f64,
    pub size_y: f64,
}

/// `std_msgs/String`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub data: String,
}

/// A window's new frames. They are kept out of the memory crate, which reads no pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frames {
    pub tick: Tick,
    pub images: Vec<CompressedImage>,
}

impl Frames {
    pub fn show_to(&self, writer: &mut dyn Writer) {
        self.images.iter().for_each(|image| writer.see(image.header.stamp, &image.data));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub subgoal: String,
    pub verdicts: Vec<Text>,
    pub bank: Vec<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ArmStatus {
    pub hold: String,
    pub is_latched: bool,
    pub is_dry_run: bool,
    pub prompt: String,
    pub policy_seconds: f32,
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub tick: Tick,
    pub stage: String,
    pub seconds: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Numbers {
    pub name: String,
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PolicyCall {
    pub texts: Vec<Setting>,
    pub state: Vec<Numbers>,
    pub images: Vec<CompressedImage>,
    pub chunk: Vec<f64>,
    pub action_size: u32,
    pub error: String,
    pub seconds: f32,
}

macro_rules! ros_types {
    ($($rust:ty = $ros:literal,)*) => {
        $(impl Message for $rust { const TYPE: &'static str = $ros; })*
    };
}

ros_types! {
    Header = "std_msgs/msg/Header",
    Text = "std_msgs/msg/String",
    Image = "sensor_msgs/msg/Image",
    CompressedImage = "sensor_msgs/msg/CompressedImage",
    CameraInfo = "sensor_msgs/msg/CameraInfo",
    JointState = "sensor_msgs/msg/JointState",
    PoseStamped = "geometry_msgs/msg/PoseStamped",
    JointTrajectory = "trajectory_msgs/msg/JointTrajectory",
    Detection2DArray = "vision_msgs/msg/Detection2DArray",
    ArmStatus = "gamma_ros/msg/ArmStatus",
    Bank = "gamma_ros/msg/Bank",
    BankLine = "gamma_ros/msg/BankLine",
    Claims = "gamma_ros/msg/Claims",
    Decision = "gamma_ros/msg/Decision",
    Directive = "gamma_ros/msg/Directive",
    Effect = "gamma_ros/msg/Effect",
    Episode = "gamma_ros/msg/Episode",
    Frames = "gamma_ros/msg/Frames",
    Gate = "gamma_ros/msg/Gate",
    Health = "gamma_ros/msg/Health",
    Mark = "gamma_ros/msg/Mark",
    PolicyCall = "gamma_ros/msg/PolicyCall",
    Primitive = "gamma_ros/msg/Primitive",
    Proposal = "gamma_ros/msg/Proposal",
    Setup = "gamma_ros/msg/Setup",
    Subgoal = "gamma_ros/msg/Subgoal",
    Summary = "gamma_ros/msg/Summary",
    Tick = "gamma_ros/msg/Tick",
    TickRecord = "gamma_ros/msg/TickRecord",
    Timing = "gamma_ros/msg/Timing",
    Verdicts = "gamma_ros/msg/Verdicts",
}

impl Message for Window {
    const TYPE: &'static str = "gamma_ros/msg/Window";
    /// `hauls` and `tilts` came with bag format 2.
    const ADDED_SEQUENCES: usize = 2;
}
