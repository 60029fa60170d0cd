//! What the arm's side can do to a motion: its states stop, its controller stops, or something resists it.
//!
//! Each may follow a collision, so each latches a hold. Otherwise the arm would set off by itself as it is recovered.

use std::time::Duration;

use super::{
    Controller, REST_WITHIN, State, Trajectory,
    hold::{Hold, Latch},
    motion::Motion,
};

/// A stall that lasts this long latches a hold. Pressing a button, or setting something down, lasts less.
const LASTING: Duration = Duration::from_secs(1);
/// One that lasts this long is resistance, and no servo's lag.
const RESISTED_AFTER: Duration = Duration::from_millis(100);

impl Controller {
    /// Whether the joint states are fresh, and the controller takes commands.
    pub(super) fn check_drivers(&self, now: Duration) -> Result<(), Hold> {
        self.state.check_joints(now)?;
        self.link.check(now)
    }

    pub(super) fn watch_drivers(&mut self, now: Duration) {
        let lost_joint = self.state.poll_lost_joint(now);
        let mut loss = lost_joint.map(|joint| Latch::StatesLost { joint });
        if self.link.poll_loss(now) {
            // As it is activated, a controller holds the arm wherever that is, so our last command is void.
            self.motion = None;
            self.rest = None;
            loss.get_or_insert(Latch::ControllerLost);
        }
        if let Some(loss) = loss
            && self.is_engaged
        {
            self.latch(loss);
        }
        let is_done = self.task.is_none() && !self.is_in_episode && self.motion.as_ref().is_none_or(Motion::is_at_rest);
        // A driver that has just fallen silent may have ended the task, and must still be found lost.
        if is_done && (self.latch.is_some() || self.check_drivers(now).is_ok()) {
            self.is_engaged = false;
        }
    }

    /// A controller holds its last point for ever, and so pushes against whatever is in the way. This gives the one
    /// trajectory that takes that point to where the arm stands.
    pub(super) fn watch_resistance(&mut self, cycle: u64, now: Duration) -> Option<Trajectory> {
        self.is_resisted = false;
        if !self.may_push || self.link.check(now).is_err() {
            return None;
        }
        let (motion, rest) = self.motion.as_ref().zip(self.rest.as_ref())?;
        let commanded = if motion.is_at_rest() { rest } else { &motion.present().positions };
        let positions = self.state.positions(self.envelope.as_ref()?, now).ok()?;
        let measured_at = self.state.measured_at();
        let has_ended = self.hold.is_some() && self.rests_at.is_some_and(|rest| measured_at >= rest);
        let Some(stall) = self.stalls.watch(commanded, &positions, now, measured_at) else {
            // From here on, whatever moves the arm is not of our doing.
            self.may_push = !has_ended;
            return None;
        };
        self.is_resisted = stall.lasted >= RESISTED_AFTER;
        if stall.lasted >= LASTING && self.is_engaged {
            self.latch(Latch::Resisted { joint: self.arm.names()[stall.joint].clone(), error: stall.error });
        }
        let is_blocked = stall.lasted >= LASTING || self.is_resisted && self.latch.is_some();
        if !(is_blocked && has_ended) {
            return None;
        }
        self.may_push = false;
        self.stalls.forget();
        self.motion = Some(Motion::from_rest(positions.clone(), cycle, self.state.clock_origin()));
        Some(Trajectory { start: self.robot_time(now), points: vec![(REST_WITHIN, State::at_rest(positions))] })
    }
}
