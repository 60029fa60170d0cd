//! A robot file, key for key. `docs/parameters.md` describes each.

use std::collections::HashMap;

use anyhow::Context;
use gamma_text::yaml::{FileError, TextFile};
use indexmap::IndexMap;
use serde::Deserialize;

use crate::{
    Joints,
    limits::{JointRange, LARGEST_ANGLE, PositionLimit, Workspace},
};

/// In metres: fingers this near their open width are open.
const NEARLY_OPEN: f64 = 0.004;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Robot {
    pub gripper: Gripper,
    pub hand: Hand,
    /// Needed only to drive the arm. One that omits a joint or a limit is refused.
    arm: Option<Arm>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arm {
    /// In the policy's order. Leave out a joint that mimics another.
    pub joints: IndexMap<String, JointLimits>,
    /// The ranges `x`, `y` and `z` of the point between the fingers, in metres in the URDF's root frame.
    pub workspace: Workspace,
    /// In radians: how far a joint may stay from its command for 300 ms.
    pub tracking_error: f64,
    /// In radians: a joint at rest stays this near its command, unless something resists it. Default: 0.02.
    #[serde(default = "usual_sag")]
    pub sag: f64,
    /// Optional. It takes the place of the embodiment's.
    pub home: Option<Vec<f64>>,
    /// A `joint_trajectory_controller`'s topic.
    pub trajectory_topic: String,
    pub gripper_action: GripperAction,
}

fn usual_sag() -> f64 {
    0.02
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JointLimits {
    /// The lowest and the highest, in radians. A `continuous` joint takes the shortest way that they allow, and has no
    /// end if they span one turn.
    pub position: [f64; 2],
    /// In radians a second.
    pub velocity: f64,
    /// In radians a second squared.
    pub acceleration: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GripperAction {
    /// The action or, for `FrankaHand`, the gripper's node.
    pub name: String,
    /// `ParallelGripperCommand` for ros2_control on Jazzy, `GripperCommand` for Humble and most others, or `FrankaHand`
    /// for franka_ros2.
    #[serde(rename = "type")]
    pub kind: GripperActionKind,
    /// In the driver's own unit, which is newtons for most.
    pub effort: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum GripperActionKind {
    /// The action of `control_msgs`.
    GripperCommand,
    /// The action of `control_msgs`.
    ParallelGripperCommand,
    /// The actions `grasp` and `move` of Franka's gripper node, which `name` then names.
    FrankaHand,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gripper {
    /// Optional, to compare with the embodiment's `gripper_model`.
    pub model: Option<String>,
    /// The mean of those that are reported is the gripper's position.
    pub joints: Vec<String>,
    /// One end of its travel.
    closed: Stop,
    /// The other. The width is linear in between.
    open: Stop,
}

/// One end of the gripper's travel.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stop {
    /// In the joints' own unit.
    position: f64,
    /// Between the fingers, in metres.
    width: f64,
}

/// The point between the fingers.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hand {
    /// The URDF's link of the end effector.
    pub link: String,
    /// From there to the point between the fingers, in metres. The bundled Robotiq's is an estimate, so measure yours.
    #[serde(default)]
    pub offset: [f64; 3],
}

impl Robot {
    /// One of which nothing else is known. Its hand is no link of any URDF.
    pub fn with_only(gripper: Gripper) -> Self {
        Self { gripper, hand: Hand { link: String::new(), offset: [0.0; 3] }, arm: None }
    }

    pub fn parse(file: &TextFile) -> Result<Self, FileError> {
        let robot: Self = file.parse()?;
        let Gripper { joints, closed, open, .. } = &robot.gripper;
        let travel = (open.position - closed.position).abs();
        let (path, mistake): (&[&str], _) = if joints.is_empty() {
            (&["gripper", "joints"], "name at least one joint")
        } else if !travel.is_normal() {
            (&["gripper", "open", "position"], "it must differ from the closed position")
        } else if !(0.0 <= closed.width && closed.width < open.width && open.width <= 0.5) {
            (&["gripper", "open", "width"], "widths are in metres: over the closed width, and at most 0.5")
        } else if !robot.hand.offset.iter().all(|metres| metres.abs() <= 2.0) {
            (&["hand", "offset"], "offsets are in metres, and at most 2")
        } else {
            return robot.arm.iter().try_for_each(|arm| arm.check(file)).map(|()| robot);
        };
        Err(file.error_at(path, mistake))
    }

    /// What tells one kind of robot from another, whatever its limits are.
    pub fn identity(&self) -> anyhow::Result<String> {
        let (joints, Hand { link, offset }) = (self.arm_to_drive()?.names(), &self.hand);
        Ok(format!(
            "{} joints from {}, with a hand at {offset:?} of {link}",
            joints.len(),
            joints.first().context("the arm has no joints")?
        ))
    }

    pub fn arm_to_drive(&self) -> anyhow::Result<&Arm> {
        self.arm.as_ref().context("the robot file has no `arm` with its joints and limits; see docs/parameters.md")
    }
}

impl Arm {
    pub fn names(&self) -> Vec<String> {
        self.joints.keys().cloned().collect()
    }

    /// The node of the trajectory controller. `None` if the topic is not named as ros2_control names it.
    pub fn controller(&self) -> Option<&str> {
        self.trajectory_topic.strip_suffix("/joint_trajectory")
    }

    pub(crate) fn position_limit(&self, is_continuous: impl Fn(&str) -> bool) -> PositionLimit {
        let joints = self.joints.iter();
        PositionLimit(
            joints.map(|(name, limits)| JointRange::new(name, limits.position, is_continuous(name))).collect(),
        )
    }

    fn check(&self, file: &TextFile) -> Result<(), FileError> {
        let require = |holds: bool, path: &[&str], rule: &str| {
            if holds { Ok(()) } else { Err(file.error_at(&[&["arm"], path].concat(), rule)) }
        };
        let is_range = |[low, high]: [f64; 2], most: f64| -most <= low && low < high && high <= most;
        // The upper bounds catch degrees and millimetres.
        for (name, JointLimits { position, velocity, acceleration }) in &self.joints {
            require(
                is_range(*position, LARGEST_ANGLE),
                &["joints", name, "position"],
                "give [lowest, highest] in radians, within 13",
            )?;
            require(
                is_range([0.0, *velocity], 13.0),
                &["joints", name, "velocity"],
                "give radians a second, over 0 and at most 13",
            )?;
            require(
                is_range([0.0, *acceleration], 100.0),
                &["joints", name, "acceleration"],
                "give rad/s², over 0 and at most 100",
            )?;
        }
        for (axis, range) in self.workspace.axes() {
            require(is_range(range, 5.0), &["workspace", axis], "give [lowest, highest] in metres, within 5")?;
        }
        require(is_range([0.0, self.tracking_error], 1.0), &["tracking_error"], "give radians, over 0 and at most 1")?;
        require(is_range([0.0, self.sag], 0.5), &["sag"], "give radians, over 0 and at most 0.5")?;
        require(
            is_range([0.0, self.gripper_action.effort], 1000.0),
            &["gripper_action", "effort"],
            "give over 0 and at most 1000",
        )?;
        let Some(home) = &self.home else { return Ok(()) };
        require(home.len() == self.joints.len(), &["home"], "give a number for each joint")?;
        self.position_limit(|_| false)
            .check(&Joints::from_column_slice(home))
            .or_else(|why| require(false, &["home"], &why))
    }
}

impl Gripper {
    /// One joint, at these positions when it is closed and when it is `open_width` metres open.
    pub fn of_one_joint(joint: &str, closed: f64, open: f64, open_width: f64) -> Self {
        let (closed, open) = (Stop { position: closed, width: 0.0 }, Stop { position: open, width: open_width });
        Self { model: None, joints: vec![joint.into()], closed, open }
    }

    /// In the joint's own unit.
    pub fn position(&self, is_closed: bool) -> f64 {
        if is_closed { self.closed.position } else { self.open.position }
    }

    /// In metres.
    pub fn open_width(&self) -> f64 {
        self.open.width
    }

    /// Whether fingers of this width have done as they were told. Any that are not open may be closed on something.
    pub fn shows(&self, is_closed: bool, width: f64) -> bool {
        let is_open = width >= self.open.width - NEARLY_OPEN;
        is_open != is_closed
    }

    /// 0 when it is open, and 1 when it is closed.
    pub fn closure(&self, width: f64) -> f64 {
        (self.open.width - width) / (self.open.width - self.closed.width)
    }

    /// In metres. `None` if none of its joints is among `positions`.
    pub fn width(&self, positions: &HashMap<&str, f64>) -> Option<f64> {
        Some(self.closed.width + self.opening(positions)?.clamp(0.0, 1.0) * (self.open.width - self.closed.width))
    }

    /// 0 at the closed position and 1 at the open one, and beyond those for a position that is.
    pub fn opening(&self, positions: &HashMap<&str, f64>) -> Option<f64> {
        let reported: Vec<f64> =
            self.joints.iter().filter_map(|joint| positions.get(joint.as_str()).copied()).collect();
        let position = reported.iter().copied().reduce(|sum, it| sum + it)? / reported.len() as f64;
        Some((position - self.closed.position) / (self.open.position - self.closed.position))
    }
}
