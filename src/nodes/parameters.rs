//! The parameters that several nodes share. Each node declares its own in its own file.

use anyhow::Result;
use gamma_arm::embodiment::Camera;
use gamma_execution::defaults;
use gamma_grounding::calibration::is_named_rectified;

use crate::ros::{JITTER, JITTER_SEED, Kind, Parameter, Parameters};

pub const PACK: Parameter =
    Parameter::text("pack", "robomme", "A bundled pack's name, or a pack's folder. Every node must have the same.");

pub const IMAGE_TOPIC: Parameter = Parameter::text(
    "image_topic",
    "camera/image_raw",
    "The camera: `Image` or `CompressedImage`, reliable or best effort.",
);
pub const WRIST_IMAGE_TOPIC: Parameter = Parameter::text(
    "wrist_image_topic",
    "wrist_camera/image_raw",
    "The wrist camera, for Baton and for a policy that takes one.",
);
pub const CAMERA_INFO_TOPIC: Parameter = Parameter::text(
    "camera_info_topic",
    "camera/camera_info",
    "The `CameraInfo` of `image_topic`. With its frame on `/tf_static` or in the URDF, the joints say where the picture \
     shows the hand. Baton needs it, and also takes the frame from `/tf`.",
);
pub const RECTIFIED: Parameter = Parameter {
    name: "rectified",
    kind: Kind::OneOf(&["auto", "none", "front", "wrist", "both"]),
    default: "auto",
    description: "The cameras whose pictures are rectified. `auto` goes by the word `rect` in a topic's name.",
};
pub const JOINT_TOPIC: Parameter =
    Parameter::text("joint_topic", "joint_states", "The arm's `JointState`. Empty for none.");
pub const GRIPPER_TOPIC: Parameter =
    Parameter::text("gripper_topic", "", "The gripper's `JointState`, if it has a topic of its own.");
pub const ROBOT: Parameter = Parameter::text(
    "robot",
    "auto",
    "A bundled robot's name, or a robot file. `auto` goes by the gripper's joint names, and drives no arm.",
);
pub const URDF: Parameter = Parameter::text("urdf", "", "A URDF file. Empty means the `robot_description` topic.");
pub const STARTUP_TIMEOUT: Parameter = Parameter {
    name: "startup_timeout",
    kind: Kind::Seconds(0.0, 600.0),
    default: defaults::STARTUP_TIMEOUT.text,
    description: "For Baton: until the node has run this long, a step waits for a camera that has sent nothing yet. \
                  After that, the step is refused.",
};

const USE_SIM_TIME: Parameter = Parameter::flag(
    "use_sim_time",
    false,
    "Accepted, and changes nothing: windows go by the messages' stamps, and time-outs by a steady clock.",
);

pub const COMMON: &[&Parameter] = &[&USE_SIM_TIME, &JITTER, &JITTER_SEED];

/// The text of the file that [`URDF`] names.
pub fn urdf(parameters: &Parameters) -> Result<Option<String>> {
    let path = Some(parameters.text(&URDF)).filter(|path| !path.is_empty()).map(gamma_catalog::expand_home);
    path.as_deref().map(gamma_catalog::urdf).transpose()
}

/// Whether [`RECTIFIED`] takes in a camera, whose topic this parameter names.
pub fn is_rectified(parameters: &Parameters, camera: &Camera, topic: &'static Parameter) -> bool {
    match parameters.text(&RECTIFIED) {
        "auto" => is_named_rectified(parameters.text(topic)),
        "both" => true,
        name => name == camera.to_string(),
    }
}
