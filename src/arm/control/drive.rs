//! One cycle of the controller: whether the arm may move, and where its task takes it.

use std::time::Duration;

use super::{
    Commands, Controller, Task,
    hold::{Hold, Latch},
    home::homeward,
    motion::Motion,
    playback::Situation,
    run::{Progress, Run, Step},
};
use crate::{Joints, embodiment::Measured};

/// How long after its last trajectory has ended an arm may still be on its way there.
const SERVO_LAG: Duration = Duration::from_millis(250);

/// Why a cycle sends nothing.
pub enum Halt {
    /// The task stays, and goes on once the cause has passed.
    Hold(Hold),
    /// The task is done, or has failed for this reason.
    End(Result<(), String>),
}

impl From<Hold> for Halt {
    fn from(hold: Hold) -> Self {
        Self::Hold(hold)
    }
}

impl Controller {
    pub(super) fn drive(&mut self, cycle: u64, now: Duration, commands: &mut Commands) -> Result<(), Halt> {
        if let Some(why) = self.failure.take() {
            return Err(Halt::End(Err(why)));
        }
        let measured = self.cleared(now).map_err(|hold| {
            self.pilot.drop_all();
            // The way home does not wait: an arm must not set off by itself once a hold has passed.
            if self.task == Some(Task::Home) { Halt::End(Err(hold.to_string())) } else { Halt::Hold(hold) }
        })?;
        let envelope = self.envelope.as_ref().ok_or(Hold::NoDescription)?;
        let is_starting = self.hold.is_some() && self.motion.as_ref().is_none_or(Motion::is_at_rest);
        let motion = match self.motion.take() {
            Some(running) if !is_starting => self.motion.insert(running),
            last => {
                self.motion = last;
                let rest = self.resting_place(&measured, now)?;
                self.motion.insert(Motion::from_rest(rest, cycle, self.state.clock_origin()))
            }
        };

        let commanded = motion.newest().positions.clone();
        let at = Situation { envelope, measured: &measured, commanded: &commanded, is_resisted: self.is_resisted, now };
        if is_starting {
            self.grip.forget_unheeded_command(now);
        }
        let step = match (&mut self.run, &self.task) {
            (Some(run), Some(Task::Primitive { episode, .. })) => {
                let so_far = Progress {
                    present: &motion.present().positions,
                    grip: &self.grip,
                    plan_step: (self.progress.0 == *episode).then_some(self.progress.1),
                    is_starting,
                    is_dry_run: self.settings.is_dry_run,
                    measured_at: self.state.measured_at(),
                };
                run.step(&at, &so_far)
            }
            (_, Some(Task::Home)) => {
                let home = self.arm.home.as_ref().or(self.embodiment.home.as_ref());
                homeward(home, self.settings.is_dry_run, &at)
            }
            _ => Step::Policy { keeps_grasp: false },
        };
        let (target, closes) = match step {
            Step::End(ending) => return Err(Halt::End(ending)),
            Step::Toward(target) => (target, None),
            Step::Fingers { closes } => (commanded.clone(), Some(closes)),
            Step::Policy { keeps_grasp } => {
                let step = self.pilot.step(&self.embodiment, self.settings.policy_timeout, &at);
                let playback = step.map_err(|why| Halt::End(Err(why)))?;
                let aim = playback.map(|it| (it.aim(now), Some(it.closes() || keeps_grasp)));
                // A request goes out in a hold too, as only a chunk can end that hold.
                commands.ask = self.pilot.asks(now).then(|| measured.clone());
                aim?
            }
        };
        if closes.is_some_and(|closes| self.grip.poll_command(closes, now)) {
            commands.gripper = closes;
        }
        commands.trajectory = motion.extend(envelope, &target);
        // A trajectory that is still due has been refused by the limits.
        if motion.is_due() && motion.is_at_rest() && !is_starting && !self.pilot.stop_at(&commanded) {
            return Err(Halt::End(
                Err("the straight way to the target leaves the workspace or a joint's range".into()),
            ));
        }
        Ok(())
    }

    /// Where a new motion starts: at the last command if the arm has only sagged from it, and else where the arm is.
    fn resting_place(&self, measured: &Measured, now: Duration) -> Result<Joints, Hold> {
        let is_settling = self.rests_at.is_some_and(|rest| now < rest + SERVO_LAG + self.settings.state_timeout);
        match &self.rest {
            Some(rest) if (rest - &measured.joints).amax() <= self.arm.sag => Ok(rest.clone()),
            // The measurement may be from before the rest, and to start there would be a jump.
            _ if is_settling => Err(Hold::Settling),
            _ => Ok(measured.joints.clone()),
        }
    }

    /// The robot's state, if nothing forbids the task.
    fn cleared(&mut self, now: Duration) -> Result<Measured, Hold> {
        if let Some(latch) = &self.latch {
            return Err(Hold::Latched(latch.clone()));
        }
        let envelope = self.envelope.as_ref().ok_or(Hold::NoDescription)?;
        let measured = self.state.measured(envelope, now)?;
        self.grip.watch(&measured, now);
        self.watch_motion(&measured, now)?;
        let task = self.task.as_ref().ok_or(Hold::NoGoal)?;
        self.link.check(now)?;
        match task {
            Task::Home => return Ok(measured),
            Task::Primitive { episode, .. } if episode.is_empty() && !self.run.iter().any(Run::needs_the_policy) => {}
            Task::Subgoal { episode } | Task::Primitive { episode, .. } => self.permission.check(episode, now)?,
        }
        match &self.obstacle {
            Some(obstacle) => Err(Hold::Obstacle(obstacle.clone())),
            None => Ok(measured),
        }
    }

    /// Holds if the robot's clock has left the motion's, and latches if the arm does not follow its commands.
    fn watch_motion(&mut self, measured: &Measured, now: Duration) -> Result<(), Hold> {
        let Some(motion) = &self.motion else { return Ok(()) };
        if motion.is_at_rest() && self.hold.is_some() {
            return Ok(());
        }
        motion.check_clock(self.state.clock_origin(), self.settings.cycle)?;
        if self.settings.is_dry_run {
            return Ok(());
        }
        let error = &motion.present().positions - &measured.joints;
        let Some((joint, error)) = self.tracking.watch(&error, now, self.state.measured_at()) else { return Ok(()) };
        let latch = Latch::Tracking { joint: self.arm.names()[joint].clone(), error };
        self.latch(latch.clone());
        Err(Hold::Latched(latch))
    }
}
