//! The hand's pose from joint positions and a URDF.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use gamma_memory::{
    geometry::{Pose, Position, Quaternion},
    yaml::suggestion,
};
use k::{Translation3, urdf};

use crate::robot::Hand;

pub struct Kinematics {
    /// From the root to the hand's link.
    joints: Vec<k::Joint<f64>>,
    offset: Translation3<f64>,
}

impl Kinematics {
    pub fn new(description: &str, hand: &Hand) -> Result<Self> {
        ensure!(!description.contains("<xacro:"), "the robot's description is a xacro file; run xacro on it first");
        let robot = urdf_rs::read_from_string(description).context("the robot's description is no valid URDF")?;
        if !robot.links.iter().any(|link| link.name == hand.link) {
            let hint = suggestion(&hand.link, robot.links.iter().map(|link| link.name.as_str()));
            bail!("the robot file's hand link `{}` is not in the URDF; {hint}", hand.link);
        }
        let (mut joints, mut link) = (vec![], &hand.link);
        while let Some(joint) = robot.joints.iter().find(|joint| joint.child.link == *link) {
            ensure!(joints.len() < robot.joints.len(), "the URDF's joints form a loop through `{link}`");
            joints.insert(0, k::Joint::from(joint));
            link = &joint.parent.link;
        }
        Ok(Self { joints, offset: urdf::translation_from(&hand.offset) })
    }

    /// Takes the positions of its joints. Gives the pose in the root's frame if that is news, once each is known.
    pub(crate) fn update(&mut self, known: &HashMap<String, f64>, reported: &HashMap<&str, f64>) -> Option<Pose> {
        self.joints.iter().find(|joint| reported.contains_key(joint.name.as_str()))?;
        let mut hand = k::Isometry3::identity();
        for joint in &mut self.joints {
            if joint.is_movable() {
                // A measured position may lie a little past the URDF's limit.
                joint.set_joint_position_unchecked(*known.get(&joint.name)?);
            }
            hand *= joint.local_transform();
        }
        hand *= self.offset;
        let (at, turn) = (hand.translation, hand.rotation);
        Some(Pose {
            position: Position { x: at.x, y: at.y, z: at.z },
            orientation: Quaternion { x: turn.i, y: turn.j, z: turn.k, w: turn.w },
        })
    }
}
