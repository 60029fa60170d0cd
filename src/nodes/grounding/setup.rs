//! The grounding node's parameters.

use gamma_execution::defaults;
use gamma_grounding::outside;

use crate::{
    conductor::NODE_TIMEOUT,
    models::{DETECTOR, DEVICE, PRECISION, SAM3_MODEL},
    parameters::{CAMERA_INFO_TOPIC, GRIPPER_TOPIC, IMAGE_TOPIC, JOINT_TOPIC, PACK, RECTIFIED, ROBOT, URDF},
    ros::{Kind, Parameter},
};

pub const POSE_TOPIC: Parameter = Parameter::text(
    "pose_topic",
    "hand_pose",
    "The hand's `PoseStamped`. While nothing publishes it, the pose comes from the joints and the URDF.",
);
pub const DETECTIONS_TOPIC: Parameter = Parameter::text(
    "detections_topic",
    outside::DEFAULT_TOPIC,
    "The `vision_msgs/Detection2DArray` of the `topic` detector, reliable or best effort.",
);
pub const DETECTIONS_TIMEOUT: Parameter = Parameter {
    name: "detections_timeout",
    kind: Kind::Seconds(0.1, 30.0),
    default: "2",
    description: "How long a frame waits for its detections, on the camera's clock, before it counts as missing.",
};
pub const RECORDED_TOPIC: Parameter = Parameter::text(
    "recorded_topic",
    "",
    "For a replay: a recorded run's `Window`s, which hold the robot's state and the operator's answers. With it, \
     `recorded/tf_static` is read in place of `/tf_static`.",
);
pub const STATE_TIMEOUT: Parameter = Parameter {
    name: "state_timeout",
    kind: Kind::Seconds(0.0, 60.0),
    default: defaults::STATE_TIMEOUT.text,
    description: "How long a window waits for the robot's state before it records a gap.",
};
pub const FRAME_TIMEOUT: Parameter = Parameter {
    name: "frame_timeout",
    kind: Kind::Seconds(0.1, 600.0),
    default: "2",
    description: "How long a window waits for its next frame before it records a gap.",
};
pub const CAMERA_TIMEOUT: Parameter = Parameter {
    name: "camera_timeout",
    kind: Kind::Seconds(0.1, 3600.0),
    default: "20",
    description: "How long the camera, or the `topic` detector, may be silent before the episode fails.",
};

pub const PARAMETERS: &[&Parameter] = &[
    &PACK,
    &DETECTOR,
    &SAM3_MODEL,
    &DEVICE,
    &PRECISION,
    &IMAGE_TOPIC,
    &CAMERA_INFO_TOPIC,
    &RECTIFIED,
    &JOINT_TOPIC,
    &GRIPPER_TOPIC,
    &POSE_TOPIC,
    &DETECTIONS_TOPIC,
    &RECORDED_TOPIC,
    &ROBOT,
    &URDF,
    &STATE_TIMEOUT,
    &FRAME_TIMEOUT,
    &DETECTIONS_TIMEOUT,
    &CAMERA_TIMEOUT,
    &NODE_TIMEOUT,
];
