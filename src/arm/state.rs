//! Reading joint states by name, in any order and in any number of messages.

use std::collections::HashMap;

use anyhow::Result;
use gamma_world::geometry::Pose;

use crate::{Joints, Kinematics, Robot, space};

/// A message in which it cannot be told whose a position is.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MalformedJoints {
    #[error("a joint state has {names} names and {positions} positions, so they cannot be paired")]
    Unpaired { names: usize, positions: usize },
    #[error("a joint state has two positions for `{0}` among its names")]
    Twice(String),
}

/// One message's positions, without those that are not finite. A message may have velocities alone.
pub fn by_name<'a>(names: &'a [String], positions: &[f64]) -> Result<HashMap<&'a str, f64>, MalformedJoints> {
    if !positions.is_empty() && positions.len() != names.len() {
        return Err(MalformedJoints::Unpaired { names: names.len(), positions: positions.len() });
    }
    let mut reported = HashMap::new();
    for (name, position) in names.iter().zip(positions).filter(|(_, position)| position.is_finite()) {
        if reported.insert(name.as_str(), *position).is_some_and(|other| other != *position) {
            return Err(MalformedJoints::Twice(name.clone()));
        }
    }
    Ok(reported)
}

/// What one message has told.
#[derive(Debug, Default, PartialEq)]
pub struct Reading {
    pub gripper_width: Option<f64>,
    pub hand: Option<Pose>,
}

pub struct JointReader {
    /// The robots that this may be. The first whose gripper is heard of is the one.
    robots: Vec<Robot>,
    description: Option<String>,
    kinematics: Option<Kinematics>,
    positions: HashMap<String, f64>,
}

impl JointReader {
    pub fn new(robots: Vec<Robot>) -> Self {
        Self { robots, description: None, kinematics: None, positions: HashMap::new() }
    }

    /// From now on the hand's pose is worked out from the joints.
    pub fn describe(&mut self, urdf: String) {
        self.description = Some(urdf);
    }

    /// The joints that have been reported, if there are some and none is a known gripper's.
    pub fn joints_without_gripper(&self) -> Option<Vec<&str>> {
        let known: HashMap<&str, f64> = self.positions.iter().map(|(name, at)| (name.as_str(), *at)).collect();
        let has_gripper = self.robots.iter().any(|robot| robot.gripper.width(&known).is_some());
        let mut names: Vec<&str> = known.into_keys().collect();
        names.sort_unstable();
        (!names.is_empty() && !has_gripper).then_some(names)
    }

    /// The link whose pose is the hand's, once it is known which robot this is.
    pub fn hand_link(&self) -> Option<&str> {
        if let [robot] = &self.robots[..] { Some(&robot.hand.link) } else { None }
    }

    /// Fails once if the description does not fit the robot, and then goes on without it.
    pub fn read(&mut self, reported: &HashMap<&str, f64>) -> Result<Reading> {
        self.positions.extend(reported.iter().map(|(name, position)| ((*name).to_owned(), *position)));

        let heard = self.robots.iter().enumerate().find_map(|(at, robot)| Some((at, robot.gripper.width(reported)?)));
        if let Some((at, _)) = heard
            && self.robots.len() > 1
        {
            self.robots = vec![self.robots.swap_remove(at)];
        }
        if let [robot] = &self.robots[..]
            && let Some(description) = self.description.take()
        {
            self.kinematics = Some(Kinematics::new(&description, &robot.hand)?);
        }
        let hand = self.kinematics.as_ref().filter(|it| it.joints().iter().any(|name| reported.contains_key(&**name)));
        let hand = hand.and_then(|kinematics| self.pose(kinematics));
        Ok(Reading { gripper_width: heard.map(|(_, width)| width), hand })
    }

    /// `None` until each joint is known.
    fn pose(&self, kinematics: &Kinematics) -> Option<Pose> {
        let positions =
            kinematics.joints().iter().map(|name| self.positions.get(name).copied()).collect::<Option<Vec<_>>>()?;
        Some(space::pose(&kinematics.hand(&Joints::from_vec(positions))))
    }
}
