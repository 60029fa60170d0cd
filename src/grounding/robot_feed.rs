//! The robot's messages on their way to perception. What is malformed, or cannot be the robot's, is left out.

use std::{collections::HashSet, mem};

use anyhow::Result;
use gamma_arm::{JointReader, Reading, by_name};
use gamma_storage::messages::JointState;
use gamma_world::{geometry::Pose, stamp::Stamp, window::Input};

use crate::pose_check::{NO_HANDS, PoseCheck};

/// Stamps that differ by more seconds than this are on different clocks. No camera's delay is as long.
pub const CLOCKS_APART: f64 = 2.0;
/// An arm may well start with its fingers shut. After this many seconds that is worth a warning.
const SHUT_SECONDS: f64 = 10.0;

/// A driver that knows nothing of its fingers reports 0 for ever. Shut fingers hold nothing, so no grasp is lost by
/// waiting for them to move.
#[derive(Clone, Copy)]
enum Fingers {
    Unheard,
    AtZeroSince(Stamp),
    Trusted,
}

pub struct RobotFeed {
    pub joints: JointReader,
    /// What a look through the whole recording has shown to be of no use.
    pub left_out: Vec<Input>,
    pub poses: PoseCheck,
    fingers: Fingers,
    /// The stamp of the last message since [`Self::take_offset`].
    heard: Option<Stamp>,
    warned: HashSet<&'static str>,
}

impl RobotFeed {
    pub fn new(joints: JointReader) -> Self {
        Self {
            joints,
            left_out: vec![],
            poses: PoseCheck::default(),
            fingers: Fingers::Unheard,
            heard: None,
            warned: HashSet::new(),
        }
    }

    /// Fails once if the robot's description does not fit it.
    pub fn read_joints(&mut self, state: &JointState) -> Result<Reading> {
        let reported = match by_name(&state.name, &state.position) {
            Ok(reported) => reported,
            Err(fault) => {
                if self.warned.insert("joints") {
                    log::warn!("{fault}. Every such message is left out, and may be missed; mend its driver");
                }
                return Ok(Reading::default());
            }
        };
        self.heard = Some(state.header.stamp);
        let mut reading = self.joints.read(&reported)?;
        reading.hand.take_if(|_| self.left_out.contains(&Input::Hand));
        reading.gripper_width.take_if(|width| !self.trusts(state.header.stamp, *width));
        Ok(reading)
    }

    pub fn accepts_pose(&mut self, stamp: Stamp, pose: &Pose) -> bool {
        self.heard = Some(stamp);
        let is_possible = self.poses.accepts(pose);
        if self.poses.are_refuted() && self.warned.insert("pose") {
            log::warn!(
                "the hand's pose is left out, as {NO_HANDS}. Lifts are judged from pixels; publish it in metres"
            );
        }
        is_possible
    }

    /// Whether a width is one to go by.
    pub fn trusts(&mut self, stamp: Stamp, width: f64) -> bool {
        match self.fingers {
            _ if self.left_out.contains(&Input::Gripper) => return false,
            _ if width != 0.0 => self.fingers = Fingers::Trusted,
            Fingers::Unheard => self.fingers = Fingers::AtZeroSince(stamp),
            Fingers::AtZeroSince(first)
                if stamp.seconds_since(first) > SHUT_SECONDS && self.warned.insert("fingers") =>
            {
                log::warn!(
                    "the gripper's width has been exactly 0 for {SHUT_SECONDS} s. Until it changes, grasps are read from \
                     pixels, and may be missed; check that the gripper's own state is published"
                );
            }
            Fingers::AtZeroSince(_) | Fingers::Trusted => {}
        }
        matches!(self.fingers, Fingers::Trusted)
    }

    pub fn are_fingers_at_zero(&self) -> bool {
        matches!(self.fingers, Fingers::AtZeroSince(_))
    }

    /// How far the robot's stamps are ahead of the camera's, if messages still come and are on another clock.
    pub fn take_offset(&mut self, camera_time: Stamp) -> Option<f64> {
        let offset = mem::take(&mut self.heard)?.seconds_since(camera_time);
        (offset.abs() > CLOCKS_APART).then_some(offset)
    }
}

/// For a message. `offset` is how far the robot's stamps are ahead.
pub fn offset_in_words(offset: f64) -> String {
    let side = if offset > 0.0 { "ahead of" } else { "behind" };
    format!("its stamps are {:.1} s {side} the camera's", offset.abs())
}
