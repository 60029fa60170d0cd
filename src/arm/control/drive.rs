//! One cycle of the controller: whether the arm may move, and where its task takes it.

use std::time::Duration;

use super::{
    Commands, Controller, NO_GOAL, REST_WITHIN, Task,
    home::homeward,
    motion::Motion,
    playback::Situation,
    run::{Progress, Run, Step},
};
use crate::{Joints, embodiment::Measured};

/// An arm sags by less. After a rest, a motion goes on from the last command, and else from where the arm is.
pub const SAG: f64 = 0.02;

/// Why a cycle sends nothing.
pub enum Halt {
    Hold(String),
    End(Result<(), String>),
}

impl From<String> for Halt {
    fn from(why: String) -> Self {
        Self::Hold(why)
    }
}

impl Controller {
    pub(super) fn drive(&mut self, cycle: u64, now: Duration, commands: &mut Commands) -> Result<(), Halt> {
        self.failure.take().map_or(Ok(()), |why| Err(Halt::End(Err(why))))?;
        let measured = self.cleared(now).map_err(|why| {
            self.pilot.drop_all();
            if self.task == Some(Task::Home) { Halt::End(Err(why)) } else { Halt::Hold(why) }
        })?;
        let envelope = self.envelope.as_ref().map_err(Clone::clone)?;
        let is_starting = !self.hold.is_empty() && self.motion.as_ref().is_none_or(Motion::is_at_rest);
        let motion = match self.motion.take() {
            Some(running) if !is_starting => self.motion.insert(running),
            last => {
                self.motion = last;
                let rest = self.resting_place(&measured, now)?;
                self.motion.insert(Motion::from_rest(rest, cycle, self.state.clock_origin()))
            }
        };

        let commanded = motion.newest().positions.clone();
        let at = Situation { envelope, measured: &measured, now };
        let step = match (&mut self.run, &self.task) {
            (Some(run), Some(Task::Primitive { episode, .. })) => {
                let so_far = Progress {
                    present: &motion.present().positions,
                    newest: &commanded,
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
                homeward(home, &commanded, self.settings.is_dry_run, &at)
            }
            _ => Step::Policy { keeps_grasp: false },
        };
        let (target, closes) = match step {
            Step::End(ending) => return Err(Halt::End(ending)),
            Step::Toward(target) => (target, None),
            Step::Fingers { closes } => (commanded, Some(closes)),
            Step::Policy { keeps_grasp } => {
                let step = self.pilot.step(&self.embodiment, &commanded, self.settings.policy_timeout, &at);
                let step = step.map_err(|why| Halt::End(Err(why)))?.map(|it| (it.aim(now), it.closes()));
                commands.ask = self.pilot.asks(now).then(|| measured.clone());
                step.map(|(target, closes)| (target, Some(closes || keeps_grasp)))?
            }
        };
        commands.gripper = closes.filter(|closes| self.is_closed.replace(*closes) != Some(*closes));
        commands.trajectory = motion.extend(envelope, &target);
        // A trajectory that is still due has been refused by the limits.
        if motion.is_due() && motion.is_at_rest() && !is_starting {
            return Err(Halt::End(
                Err("the straight way to the target leaves the workspace or a joint's range".into()),
            ));
        }
        Ok(())
    }

    /// Where a new motion starts.
    fn resting_place(&self, measured: &Measured, now: Duration) -> Result<Joints, String> {
        match self.motion.as_ref().map(|last| &last.newest().positions) {
            Some(rest) if (rest - &measured.joints).amax() < SAG => Ok(rest.clone()),
            // The measurement may be from before the rest, and to start there would be a jump.
            Some(_) if now < self.last_sent + REST_WITHIN + self.settings.state_timeout => {
                Err("the arm is settling".into())
            }
            _ => Ok(measured.joints.clone()),
        }
    }

    /// The robot's state, if nothing forbids the task.
    fn cleared(&mut self, now: Duration) -> Result<Measured, String> {
        self.latch.clone().map_or(Ok(()), Err)?;
        let kinematics = &self.envelope.as_ref().map_err(Clone::clone)?.kinematics;
        let measured = self.state.measured(kinematics, self.settings.state_timeout, now)?;
        self.grip.watch(&measured, now);
        self.watch_motion(&measured, now)?;
        let episode = match self.task.as_ref().ok_or(NO_GOAL)? {
            Task::Home => return Ok(measured),
            Task::Primitive { episode, .. } if episode.is_empty() && !self.run.iter().any(Run::needs_the_policy) => {
                return self.obstacle.clone().map_or(Ok(measured), Err);
            }
            Task::Subgoal { episode } | Task::Primitive { episode, .. } => episode,
        };
        self.permission.check(episode, now)?;
        self.obstacle.clone().map_or(Ok(measured), Err)
    }

    fn watch_motion(&mut self, measured: &Measured, now: Duration) -> Result<(), String> {
        let Some(motion) = self.motion.as_ref().filter(|motion| !motion.is_at_rest() || self.hold.is_empty()) else {
            return Ok(());
        };
        motion.check_clock(self.state.clock_origin(), self.settings.cycle)?;
        let error = &motion.present().positions - &measured.joints;
        let lasting = self.tracking.watch(&error, now, self.state.measured_at());
        let Some((joint, error)) = lasting.filter(|_| !self.settings.is_dry_run) else { return Ok(()) };
        let name = &self.arm.names()[joint];
        self.latch(&format!(
            "{name} stays {error:.2} from its command: the arm is blocked, or its controller has stopped"
        ));
        self.latch.clone().map_or(Ok(()), Err)
    }
}
