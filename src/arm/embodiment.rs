//! An embodiment file, key for key: what a policy is sent, and what its actions mean. `docs/parameters.md` describes each.

use std::{f64::consts::TAU, fmt, time::Duration};

use gamma_text::yaml::{FileError, TextFile};
use indexmap::IndexMap;
use k::{Isometry3, Vector3};
use serde::Deserialize;

use crate::{
    Joints,
    robot::{Arm, Gripper},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Embodiment {
    /// How many, in the robot file's order.
    pub joints: usize,
    /// The pose that the policy's episodes start from, for `gamma home`.
    pub home: Option<Vec<f64>>,
    /// Optional: the gripper that the policy was trained with. If the robot file names another, `gamma doctor` fails.
    gripper_model: Option<String>,
    pub images: IndexMap<String, Image>,
    /// For each key of the request, a list of `joints`, `closure` (0 open, 1 closed), `finger` (half the width, in
    /// metres), `fingers` (that and its negative), `hand_position` and `hand_rotation` (axis times angle).
    pub state: IndexMap<String, Vec<StatePart>>,
    /// Where the URDF's root stands in the frame of `hand_position`.
    #[serde(default)]
    base: [f64; 3],
    /// For each key of the request: `instruction`, `subgoal` (with points) or `words` (without).
    pub text: IndexMap<String, Text>,
    pub actions: Actions,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Image {
    /// `front` for `image_topic`, `wrist` for `wrist_image_topic`, or a name in `camera_topics`.
    pub camera: Camera,
    /// The side of a square, padded as openpi's client does. Without it, the picture is in the pack's frame, which
    /// points need.
    pub size: Option<u32>,
    /// Whether to turn it by 180 degrees.
    #[serde(default)]
    pub turn: bool,
    /// Whether to swap left and right.
    #[serde(default)]
    pub mirror: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum Camera {
    /// The fixed camera that the memory reads too.
    Front,
    Wrist,
    /// One that only the policy sees.
    Other(String),
}

impl From<String> for Camera {
    fn from(name: String) -> Self {
        match &*name {
            "front" => Self::Front,
            "wrist" => Self::Wrist,
            _ => Self::Other(name),
        }
    }
}

impl fmt::Display for Camera {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Front => "front",
            Self::Wrist => "wrist",
            Self::Other(name) => name,
        })
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StatePart {
    Joints,
    /// 0 when the gripper is open, and 1 when it is closed.
    Closure,
    /// Half the gripper's width, in metres.
    Finger,
    /// That, and its negative.
    Fingers,
    HandPosition,
    /// An axis times an angle.
    HandRotation,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Text {
    Instruction,
    /// With its points.
    Subgoal,
    /// The subgoal in words alone.
    Words,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Actions {
    /// `joints`, `joint_steps: {radians, share}` or `hand_steps: {metres, radians, share}`. A step is clipped to ±1 and
    /// scaled. DROID's and LIBERO's controllers cover only a `share` of it, estimated from their gains as the defaults
    /// 0.45 and 0.27.
    #[serde(with = "serde_yaml::with::singleton_map")]
    pub arm: ArmAction,
    /// An action's last number. The nearer of its two values is sent on a change.
    pub gripper: GripperAction,
    /// Steps a second.
    pub rate: f64,
    /// How many of a chunk's steps to run before the next chunk takes over.
    pub steps: usize,
}

/// A relative one is clipped to -1 to 1, and scaled. The policy's own controller takes that as the set-point of a
/// spring, and has covered only `share` of the way when the next step comes.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ArmAction {
    Joints,
    JointSteps {
        radians: f64,
        #[serde(default = "droids_share")]
        share: f64,
    },
    /// A shift and a rotation vector, along the root's axes.
    HandSteps {
        metres: f64,
        radians: f64,
        #[serde(default = "liberos_share")]
        share: f64,
    },
}

fn droids_share() -> f64 {
    0.45
}

fn liberos_share() -> f64 {
    0.27
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GripperAction {
    /// The value that opens it.
    open: f64,
    /// The value that closes it.
    closed: f64,
}

/// What is measured of the robot.
#[derive(Clone, Debug)]
pub struct Measured {
    /// As the commands have them, in which a continuous joint never wraps.
    pub joints: Joints,
    /// As the driver gives them, and so as the policy's data has them.
    pub reported_joints: Joints,
    /// In metres.
    pub width: f64,
    pub closure: f64,
    pub hand: Isometry3<f64>,
}

impl Embodiment {
    pub fn parse(file: &TextFile) -> Result<Self, FileError> {
        let it: Self = file.parse()?;
        let Actions { arm, gripper, rate, steps } = it.actions;
        let is_scale = |scale: f64| 0.0 < scale && scale <= 1.0;
        let has_scales = match arm {
            ArmAction::Joints => true,
            ArmAction::JointSteps { radians, share } => is_scale(radians) && is_scale(share),
            ArmAction::HandSteps { metres, radians, share } => [metres, radians, share].into_iter().all(is_scale),
        };
        let has_points = it.text.values().any(|text| *text == Text::Subgoal);
        let is_resized = it.front_images().any(|image| image.size.is_some() || image.turn || image.mirror);
        let rules: [(bool, &[&str], &str); 9] = [
            ((1..=32).contains(&it.joints), &["joints"], "an arm has 1 to 32"),
            (it.home.as_ref().is_none_or(|home| home.len() == it.joints), &["home"], "give a number for each joint"),
            (
                it.images.values().all(|it| it.size.is_none_or(|size| (16..=2048).contains(&size))),
                &["images"],
                "a size is 16 to 2048",
            ),
            (
                !(has_points && is_resized),
                &["images"],
                "points are in the pack's frame, so give the front picture no `size`, `turn` or `mirror`",
            ),
            (!it.text.is_empty(), &["text"], "a policy needs a prompt"),
            (has_scales, &["actions", "arm"], "a step's scale and its share are over 0 and at most 1"),
            ((gripper.open - gripper.closed).is_normal(), &["actions", "gripper"], "`open` and `closed` must differ"),
            ((1.0..=100.0).contains(&rate), &["actions", "rate"], "give 1 to 100 steps a second"),
            (steps > 0, &["actions", "steps"], "give 1 or more"),
        ];
        rules.into_iter().find(|(holds, ..)| !holds).map_or(Ok(it), |(_, path, rule)| Err(file.error_at(path, rule)))
    }

    /// Each once, in the file's order.
    pub fn cameras(&self) -> Vec<Camera> {
        let mut cameras = vec![];
        for image in self.images.values() {
            if !cameras.contains(&image.camera) {
                cameras.push(image.camera.clone());
            }
        }
        cameras
    }

    pub fn front_images(&self) -> impl Iterator<Item = &Image> {
        self.images.values().filter(|image| image.camera == Camera::Front)
    }

    pub fn check_joints(&self, arm: &Arm) -> anyhow::Result<()> {
        let (ours, theirs) = (arm.joints.len(), self.joints);
        anyhow::ensure!(
            ours == theirs,
            "the robot file lists {ours} joints, and the embodiment has {theirs}; one omits a joint, or is another arm's"
        );
        Ok(())
    }

    /// Fails if both files name their gripper's model, and the two differ.
    pub fn check_gripper(&self, gripper: &Gripper) -> Result<(), String> {
        match (&self.gripper_model, &gripper.model) {
            (Some(trained), Some(mounted)) if !trained.eq_ignore_ascii_case(mounted) => Err(format!(
                "the policy was trained with a {trained}, and this robot has a {mounted}, so expect it to miss its \
                 grasps; set an `embodiment` or a `robot` that fits"
            )),
            _ => Ok(()),
        }
    }

    pub fn takes(&self, text: Text) -> bool {
        self.text.values().any(|taken| *taken == text)
    }

    /// Each key, with its numbers.
    pub fn state_of(&self, measured: &Measured) -> impl Iterator<Item = (&String, Vec<f64>)> {
        let part = |part: &StatePart| match part {
            StatePart::Joints => measured.reported_joints.as_slice().to_vec(),
            StatePart::Closure => vec![measured.closure],
            StatePart::Finger => vec![measured.width / 2.0],
            StatePart::Fingers => vec![measured.width / 2.0, -measured.width / 2.0],
            StatePart::HandPosition => (measured.hand.translation.vector + Vector3::from(self.base)).as_slice().into(),
            StatePart::HandRotation => {
                // A hand that points down is half a turn about x, where the shortest rotation would flip its sign.
                let shortest = measured.hand.rotation.scaled_axis();
                (if shortest.x < 0.0 { shortest * (1.0 - TAU / shortest.norm()) } else { shortest }).as_slice().into()
            }
        };
        self.state.iter().map(move |(key, parts)| (key, parts.iter().flat_map(part).collect()))
    }

    /// The numbers in one action.
    pub fn action_width(&self) -> usize {
        1 + if matches!(self.actions.arm, ArmAction::HandSteps { .. }) { 6 } else { self.joints }
    }
}

impl Actions {
    pub fn is_relative(&self) -> bool {
        !matches!(self.arm, ArmAction::Joints)
    }

    pub fn period(&self) -> Duration {
        Duration::from_secs_f64(1.0 / self.rate)
    }
}

impl GripperAction {
    pub fn closes(&self, action: f64) -> bool {
        (action - self.open) / (self.closed - self.open) > 0.5
    }
}
