//! A robot file, key for key. `docs/robots.md` describes each.

use std::collections::HashMap;

use gamma_memory::yaml::{FileError, TextFile};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Robot {
    pub gripper: Gripper,
    pub hand: Hand,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gripper {
    /// The mean of those that are reported is the gripper's position.
    pub joints: Vec<String>,
    closed: Stop,
    open: Stop,
}

/// One end of the gripper's travel.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stop {
    /// In the joint's own unit.
    position: f64,
    /// In metres.
    width: f64,
}

/// The point between the fingers.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hand {
    pub link: String,
    /// In metres, in the link's frame.
    #[serde(default)]
    pub offset: [f64; 3],
}

impl Robot {
    pub fn parse(file: &TextFile) -> Result<Self, FileError> {
        let robot: Self = file.parse()?;
        let Gripper { joints, closed, open } = &robot.gripper;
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
            return Ok(robot);
        };
        Err(file.error_at(path, mistake))
    }
}

impl Gripper {
    /// In metres. `None` if none of its joints is among `positions`.
    pub fn width(&self, positions: &HashMap<&str, f64>) -> Option<f64> {
        let reported: Vec<f64> =
            self.joints.iter().filter_map(|joint| positions.get(joint.as_str()).copied()).collect();
        let position = reported.iter().copied().reduce(|sum, it| sum + it)? / reported.len() as f64;
        let opening = (position - self.closed.position) / (self.open.position - self.closed.position);
        Some(self.closed.width + opening.clamp(0.0, 1.0) * (self.open.width - self.closed.width))
    }
}
