//! What has been heard from the robot, and whether it is still fresh. A message is news only if its stamp is.

use std::{collections::VecDeque, time::Duration};

use gamma_world::stamp::Stamp;

use super::hold::{Hold, Input};
use crate::{Joints, Kinematics, embodiment::Measured, robot::Gripper, state::by_name};

/// How many of the last joint states the robot's clock is read from.
const CLOCK_SAMPLES: usize = 50;

/// Grippers report far less often than arms do.
pub fn gripper_timeout(state_timeout: Duration) -> Duration {
    4 * state_timeout
}

/// When an input last had news.
#[derive(Clone, Copy, Default)]
pub struct Freshness(Option<(Stamp, Duration)>);

impl Freshness {
    /// Says whether the stamp is news.
    pub fn hear(&mut self, stamp: Stamp, now: Duration) -> bool {
        let is_news = self.0.map_or(Stamp(0), |(last, _)| last) != stamp;
        if is_news {
            self.0 = Some((stamp, now));
        }
        is_news
    }

    pub fn check(&self, input: Input, limit: Duration, now: Duration) -> Result<(), Hold> {
        match self.0 {
            None => Err(Hold::NeverHeard(input)),
            Some((_, heard)) if now > heard + limit => Err(Hold::Stale { input, limit }),
            Some(_) => Ok(()),
        }
    }
}

pub struct RobotState {
    names: Vec<String>,
    gripper: Gripper,
    joints: Vec<(f64, Freshness)>,
    width: (f64, Freshness),
    /// The robot's clock as ours read zero, by each of the last messages. The least delayed gives the latest.
    clock_origins: VecDeque<Stamp>,
}

impl RobotState {
    pub fn new(names: Vec<String>, gripper: Gripper) -> Self {
        Self {
            joints: vec![Default::default(); names.len()],
            names,
            gripper,
            width: Default::default(),
            clock_origins: VecDeque::new(),
        }
    }

    /// The joints may come in any order, and in several messages.
    pub fn handle(&mut self, names: &[String], positions: &[f64], stamp: Stamp, now: Duration) {
        let reported = by_name(names, positions);
        let mut has_news = false;
        for (name, (position, freshness)) in self.names.iter().zip(&mut self.joints) {
            if let Some(reported) = reported.get(name.as_str()) {
                *position = *reported;
                has_news |= freshness.hear(stamp, now);
            }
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

    pub fn measured(&self, kinematics: &Kinematics, timeout: Duration, now: Duration) -> Result<Measured, Hold> {
        for (name, (_, freshness)) in self.names.iter().zip(&self.joints) {
            freshness.check(Input::Joint(name.clone()), timeout, now)?;
        }
        self.width.1.check(Input::GripperJoint(self.gripper.joints[0].clone()), gripper_timeout(timeout), now)?;
        let joints = Joints::from_iterator(self.joints.len(), self.joints.iter().map(|(position, _)| *position));
        Ok(Measured {
            hand: kinematics.hand(&joints),
            joints,
            width: self.width.0,
            closure: self.gripper.closure(self.width.0),
        })
    }

    /// When the oldest of the joints' positions was measured, on our clock. It may have come much later.
    pub fn measured_at(&self) -> Duration {
        let stamps = self.joints.iter().filter_map(|(_, Freshness(last))| last.map(|(stamp, _)| stamp));
        let seconds = stamps.min().unwrap_or_default().seconds_since(self.clock_origin());
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }

    pub fn clock_origin(&self) -> Stamp {
        self.clock_origins.iter().copied().max().unwrap_or_default()
    }
}
