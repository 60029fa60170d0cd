//! Whether a recording's robot state ever changes. One that does not is a placeholder, and would deny every grasp.

use std::{
    collections::HashMap,
    ops::{ControlFlow, RangeInclusive},
};

use gamma_arm::{Robot, by_name};
use gamma_storage::{
    bag::Bag,
    messages::{JointState, PoseStamped},
};
use gamma_world::stamp::Stamp;

use crate::pose_check::{NO_HANDS, PoseCheck};

/// In a shorter recording, a robot may well stand still.
const LEAST_SECONDS: f64 = 5.0;
/// How long a hand is watched once it moves, to see that it stays within reach.
const WATCHED_SECONDS: f64 = 20.0;
/// In metres or radians. Less is a sensor's noise.
const LEAST_CHANGE: f64 = 0.001;
/// A gripper that is further than its whole travel from either end is in another unit than its robot file.
const POSSIBLE_OPENINGS: RangeInclusive<f64> = -1.0..=2.0;

/// One number over time.
#[derive(Default)]
struct Course {
    first: Option<(Stamp, f64)>,
    seconds: f64,
    has_changed: bool,
}

impl Course {
    fn add(&mut self, time: Stamp, value: f64) {
        let (began, first) = *self.first.get_or_insert((time, value));
        self.seconds = time.seconds_since(began);
        self.has_changed |= (value - first).abs() > LEAST_CHANGE;
    }

    fn never_changes(&self) -> bool {
        !self.has_changed && self.seconds >= LEAST_SECONDS
    }
}

fn until(is_known: bool) -> ControlFlow<()> {
    if is_known { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

pub fn fault_of_pose(bag: &Bag, topic: &str) -> Option<String> {
    let (mut axes, mut check, mut moved_at) = (<[Course; 3]>::default(), PoseCheck::default(), None);
    bag.skim(&[topic], |record| {
        if let Ok(PoseStamped { pose, .. }) = record.message()
            && check.accepts(&pose)
        {
            let position = [pose.position.x, pose.position.y, pose.position.z];
            axes.iter_mut().zip(position).for_each(|(axis, metres)| axis.add(record.log_time, metres));
        }
        if axes.iter().any(|axis| axis.has_changed) {
            moved_at.get_or_insert(record.log_time);
        }
        until(check.are_refuted() || moved_at.is_some_and(|then| record.log_time.seconds_since(then) > WATCHED_SECONDS))
    });
    if check.are_refuted() || axes[0].first.is_none() {
        return Some(NO_HANDS.into());
    }
    axes.iter().all(Course::never_changes).then(|| "it never changes".into())
}

/// Why none of a topic's joint states can be read, if none can.
pub fn fault_of_messages(bag: &Bag, topic: &str) -> Option<String> {
    let mut fault = None;
    bag.skim(&[topic], |record| {
        let state = record.message::<JointState>();
        let is_empty = state.and_then(|state| Ok(by_name(&state.name, &state.position)?.is_empty()));
        fault = match is_empty {
            Ok(false) => None,
            Ok(true) => Some("it has no positions".into()),
            Err(error) => Some(format!("{error:#}")),
        };
        until(fault.is_none())
    });
    fault
}

pub fn of_joints<'r>(bag: &Bag, topics: &[&str], robots: &'r [Robot]) -> JointMotion<'r> {
    let mut motion = JointMotion::new(robots);
    if !topics.is_empty() {
        bag.skim(topics, |record| {
            if let Ok(state) = record.message::<JointState>() {
                motion.add(record.log_time, &state);
            }
            until(motion.width.has_changed && motion.arm.values().any(|joint| joint.has_changed))
        });
    }
    motion
}

pub struct JointMotion<'r> {
    robots: &'r [Robot],
    width: Course,
    /// The gripper's readings that its robot file allows, and those that it does not.
    possible: u64,
    impossible: u64,
    /// The joints that are no gripper's.
    arm: HashMap<String, Course>,
}

impl<'r> JointMotion<'r> {
    pub fn new(robots: &'r [Robot]) -> Self {
        Self { robots, width: Course::default(), possible: 0, impossible: 0, arm: HashMap::new() }
    }

    pub fn add(&mut self, time: Stamp, state: &JointState) {
        let Ok(reported) = by_name(&state.name, &state.position) else { return };
        let grippers = || self.robots.iter().map(|robot| &robot.gripper);
        match grippers().find_map(|gripper| gripper.opening(&reported).zip(gripper.width(&reported))) {
            Some((opening, width)) if POSSIBLE_OPENINGS.contains(&opening) => {
                self.possible += 1;
                self.width.add(time, width);
            }
            Some(_) => self.impossible += 1,
            None => {}
        }
        for (name, position) in reported {
            if !grippers().any(|gripper| gripper.joints.iter().any(|joint| joint == name)) {
                self.arm.entry(name.into()).or_default().add(time, position);
            }
        }
    }

    pub fn fault_of_gripper(&self) -> Option<String> {
        if self.impossible > self.possible {
            return Some("its positions are far outside its travel, as in another unit".into());
        }
        self.width.never_changes().then(|| "its fingers never move".into())
    }

    pub fn has_a_still_arm(&self) -> bool {
        !self.arm.is_empty() && self.arm.values().all(Course::never_changes)
    }
}
