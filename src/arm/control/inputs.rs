//! What has been heard from the robot, and whether it is still fresh.

use std::{
    collections::VecDeque,
    f64::consts::{PI, TAU},
    time::Duration,
};

use gamma_world::stamp::Stamp;

use super::{
    envelope::Envelope,
    freshness::Freshness,
    hold::{Hold, Input},
};
use crate::{
    Joints,
    embodiment::Measured,
    robot::Gripper,
    state::{MalformedJoints, by_name},
};

/// How many of the last joint states the robot's clock is read from.
const CLOCK_SAMPLES: usize = 50;

/// Grippers report far less often than arms do.
pub fn gripper_timeout(state_timeout: Duration) -> Duration {
    4 * state_timeout
}

#[derive(Default)]
struct Joint {
    name: String,
    reported: f64,
    /// The same with whole turns added, so that it does not jump where a driver wraps a continuous joint's angle.
    unwrapped: f64,
    freshness: Freshness,
}

pub struct RobotState {
    joints: Vec<Joint>,
    gripper: Gripper,
    width: (f64, Freshness),
    timeout: Duration,
    /// The robot's clock as ours read zero, by each of the last messages. The least delayed gives the latest.
    clock_origins: VecDeque<Stamp>,
    /// The last message that was left out, and when it came.
    malformed: Option<(MalformedJoints, Duration)>,
}

impl RobotState {
    pub fn new(names: Vec<String>, gripper: Gripper, timeout: Duration) -> Self {
        Self {
            joints: names.into_iter().map(|name| Joint { name, ..Joint::default() }).collect(),
            gripper,
            width: Default::default(),
            timeout,
            clock_origins: VecDeque::new(),
            malformed: None,
        }
    }

    /// The joints may come in any order, and in several messages. `is_commanded` says that any motion is ours.
    pub fn handle(&mut self, names: &[String], positions: &[f64], stamp: Stamp, is_commanded: bool, now: Duration) {
        let reported = match by_name(names, positions) {
            Ok(reported) => reported,
            Err(fault) => {
                self.malformed = Some((fault, now));
                return;
            }
        };
        let mut has_news = false;
        for joint in &mut self.joints {
            let Some(&position) = reported.get(joint.name.as_str()) else { continue };
            // A jump is known to be a wrap only in a motion of ours, and not across a time without reports.
            let is_explained = is_commanded || (position - joint.reported).abs() < PI;
            let was_followed = is_explained && joint.freshness.is_fresh(self.timeout, now);
            let turns = if was_followed { ((joint.unwrapped - position) / TAU).round() } else { 0.0 };
            joint.reported = position;
            joint.unwrapped = position + turns * TAU;
            has_news |= joint.freshness.hear(stamp, now);
        }
        if has_news {
            self.clock_origins.truncate(CLOCK_SAMPLES);
            self.clock_origins.push_front(stamp - now);
        }
        if let Some(width) = self.gripper.width(&reported) {
            self.width.0 = width;
            self.width.1.hear(stamp, now);
        }
    }

    pub fn check_joints(&self, now: Duration) -> Result<(), Hold> {
        let check = |it: &Joint| it.freshness.check(Input::Joint(it.name.clone()), self.timeout, now);
        self.joints.iter().try_for_each(check).map_err(|silence| self.cause_of(silence, now))
    }

    /// Joints seem silent while their messages are left out.
    fn cause_of(&self, silence: Hold, now: Duration) -> Hold {
        match &self.malformed {
            Some((fault, came)) if now <= *came + gripper_timeout(self.timeout) => Hold::MalformedJoints(fault.clone()),
            _ => silence,
        }
    }

    pub fn positions(&self, envelope: &Envelope, now: Duration) -> Result<Joints, Hold> {
        self.check_joints(now)?;
        let ranges = self.joints.iter().zip(&envelope.position.0);
        Ok(Joints::from_vec(ranges.map(|(joint, range)| range.position(joint.reported, joint.unwrapped)).collect()))
    }

    pub fn measured(&self, envelope: &Envelope, now: Duration) -> Result<Measured, Hold> {
        let joints = self.positions(envelope, now)?;
        let gripper = Input::GripperJoint(self.gripper.joints[0].clone());
        self.width
            .1
            .check(gripper, gripper_timeout(self.timeout), now)
            .map_err(|silence| self.cause_of(silence, now))?;
        Ok(Measured {
            hand: envelope.kinematics.hand(&joints),
            joints,
            reported_joints: Joints::from_vec(self.joints.iter().map(|joint| joint.reported).collect()),
            width: self.width.0,
            closure: self.gripper.closure(self.width.0),
        })
    }

    /// The first of the arm's joints whose states are [lost](Freshness::poll_loss).
    pub fn poll_lost_joint(&mut self, now: Duration) -> Option<String> {
        let mut first = None;
        for joint in &mut self.joints {
            if joint.freshness.poll_loss(self.timeout, now) {
                first.get_or_insert_with(|| joint.name.clone());
            }
        }
        first
    }

    /// When the oldest of the joints' positions was measured, on our clock. It may have come much later.
    pub fn measured_at(&self) -> Duration {
        let stamps = self.joints.iter().filter_map(|joint| joint.freshness.stamp());
        let seconds = stamps.min().unwrap_or_default().seconds_since(self.clock_origin());
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }

    pub fn clock_origin(&self) -> Stamp {
        self.clock_origins.iter().copied().max().unwrap_or_default()
    }
}
