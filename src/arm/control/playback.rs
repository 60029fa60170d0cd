//! Going through a chunk: which step is due, and the target that it sets.

use std::time::Duration;

use super::{
    envelope::Envelope,
    steps::{after_absolute_step, after_hand_step, after_joint_step},
};
use crate::{
    Joints,
    embodiment::{Actions, ArmAction, Embodiment, Measured},
    policy::Chunk,
    space::Vector,
};

/// Seconds at full speed. The next step waits while the arm is further behind, so a slow arm still follows the path.
const BEHIND: f64 = 0.25;
/// The same for relative steps. A policy plans those from where it sees the arm, so it overshoots by this lag.
const BEHIND_FOR_STEPS: f64 = 0.12;
/// The same, before the gripper opens or closes.
const BEHIND_FOR_THE_GRIPPER: f64 = 0.06;
/// Replies vary, so each is expected to take this much longer than the last.
const LATENCY_MARGIN: f64 = 1.3;

pub struct Playback {
    actions: Actions,
    steps: Chunk,
    /// The step that it began with, the one that runs, and the one that comes after.
    first: usize,
    index: usize,
    next: usize,
    began: Duration,
    period: Duration,
    /// The last step's target, and this one's.
    from: Joints,
    target: Joints,
}

/// What a step's target is worked out from.
pub struct Situation<'a> {
    pub envelope: &'a Envelope,
    pub measured: &'a Measured,
    /// The newest position that the arm has been sent to.
    pub commanded: &'a Joints,
    /// Whether something keeps a joint from its command.
    pub is_resisted: bool,
    pub now: Duration,
}

/// Refuses a chunk that could never be run, and names the step and the number.
pub fn check_numbers(chunk: &Chunk, embodiment: &Embodiment, joints: &[String]) -> Result<(), String> {
    let (wanted, width) = (embodiment.action_width(), chunk.first().map_or(0, Vec::len));
    if width != wanted {
        return Err(format!(
            "the policy's actions have {width} numbers, and the embodiment's have {wanted}; name its own"
        ));
    }
    let name = |column: usize| match embodiment.actions.arm {
        _ if column + 1 == wanted => "the gripper",
        ArmAction::HandSteps { .. } => {
            ["x", "y", "z", "the turn about x", "the turn about y", "the turn about z"][column]
        }
        ArmAction::Joints | ArmAction::JointSteps { .. } => &joints[column],
    };
    for (step, action) in chunk.iter().enumerate() {
        if let Some(column) = action.iter().position(|number| !number.is_finite()) {
            return Err(format!(
                "step {step} of the policy's chunk is refused: {} is {}",
                name(column),
                action[column]
            ));
        }
    }
    Ok(())
}

impl Playback {
    /// `running` is the chunk that this takes over from, and how many steps have run since this one was asked for.
    pub fn new(
        steps: Chunk,
        actions: Actions,
        running: Option<(&Self, usize)>,
        at: &Situation,
    ) -> Result<Self, String> {
        let start = if actions.is_relative() { at.commanded } else { &at.measured.joints };
        let (from, target, period) = (start.clone(), start.clone(), actions.period());
        let last = steps.len() - 1;
        let first = running.map_or(0, |(_, ran)| ran.min(last));
        let mut playback =
            Self { actions, steps, first, index: first, next: first, began: at.now, period, from, target };
        let running = running.map(|(running, _)| running);
        if !actions.is_relative() {
            playback.join_path(running, at)?;
        } else if let Some(running) = running {
            // The running step stands in for the chunk's first, and keeps its target and its time.
            playback.began = running.began;
            playback.from.clone_from(&running.from);
            playback.target.clone_from(&running.target);
            playback.next = last.min(first + 1);
            return Ok(playback);
        }
        playback.begin(playback.first, at).map(|()| playback)
    }

    /// Checks every one of the absolute steps, and picks the one to begin with.
    fn join_path(&mut self, running: Option<&Self>, at: &Situation) -> Result<(), String> {
        let targets = (0..self.steps.len()).map(|index| self.target_of(index, at)).collect::<Result<Vec<_>, _>>()?;
        let Some(running) = running else { return Ok(()) };
        // The policy saw where the arm was, which is some steps behind its target. Going back there would be a jolt.
        let distance = |index: &usize| (&targets[*index] - &running.target).norm();
        let near = (self.first..targets.len()).take(1 + (BEHIND * self.actions.rate).ceil() as usize);
        self.first = near.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(self.first);
        // The new chunk finishes the running step, and does not start it again.
        self.began = running.began;
        self.target.clone_from(&running.from);
        Ok(())
    }

    /// Goes on to the next step if it is due, and says whether it has.
    pub fn advance(&mut self, latency: Duration, at: &Situation) -> Result<bool, String> {
        // A chunk that would end before the next can come is drawn out.
        self.period =
            self.actions.period().max(latency.mul_f64(LATENCY_MARGIN / (self.steps.len() - self.first) as f64));
        let due = self.began + self.period;
        if self.next == self.steps.len() || at.now < due {
            return Ok(false);
        }
        let allowed = if self.closes_at(self.next) != self.closes() {
            BEHIND_FOR_THE_GRIPPER
        } else if self.actions.is_relative() {
            BEHIND_FOR_STEPS
        } else {
            BEHIND
        };
        if at.envelope.velocity.seconds_for(&(&self.target - at.commanded)) > allowed {
            return Ok(false);
        }
        self.begin(self.next, at)?;
        // A step keeps the rate, unless it has had to wait.
        self.began = due.max(at.now.saturating_sub(at.envelope.cycle));
        Ok(true)
    }

    /// Where the arm heads now: the steps' targets are points of a path, and it heads for the line between them.
    pub fn aim(&self, now: Duration) -> Joints {
        self.from.lerp(&self.target, now.saturating_sub(self.began).div_duration_f64(self.period).min(1.0))
    }

    /// Ends the running step where a limit has stopped the arm. False for absolute steps, which must be reached.
    pub fn stop_at(&mut self, commanded: &Joints) -> bool {
        if self.actions.is_relative() {
            self.from.clone_from(commanded);
            self.target.clone_from(commanded);
        }
        self.actions.is_relative()
    }

    /// Whether the next chunk must be asked for now, to be there in time.
    pub fn needs_next(&self, latency: Duration) -> bool {
        let waited = (LATENCY_MARGIN * latency.as_secs_f64() * self.actions.rate).ceil() as usize;
        self.index + waited + 1 >= self.steps.len().min(self.first.saturating_add(self.actions.steps))
    }

    pub fn closes(&self) -> bool {
        self.closes_at(self.index)
    }

    fn closes_at(&self, index: usize) -> bool {
        self.steps[index].last().is_some_and(|action| self.actions.gripper.closes(*action))
    }

    fn begin(&mut self, index: usize, at: &Situation) -> Result<(), String> {
        let target = self.target_of(index, at)?;
        self.index = index;
        self.next = index + 1;
        self.from = std::mem::replace(&mut self.target, target);
        Ok(())
    }

    fn target_of(&self, index: usize, at: &Situation) -> Result<Joints, String> {
        let action = Joints::from_column_slice(&self.steps[index][..self.steps[index].len() - 1]);
        let clipped = action.map(|number| number.clamp(-1.0, 1.0));
        match self.actions.arm {
            ArmAction::Joints => after_absolute_step(&self.target, &action, at.envelope)
                .map_err(|why| format!("step {index} of the policy's chunk is refused: {why}")),
            ArmAction::JointSteps { radians, share } => {
                Ok(after_joint_step(&self.start_of_step(at), &(clipped * radians * share), at.envelope))
            }
            ArmAction::HandSteps { metres, radians, share } => {
                let [shift, turn] =
                    [0, 3].map(|first| Vector::from_column_slice(&clipped.as_slice()[first..first + 3]));
                Ok(after_hand_step(
                    &self.start_of_step(at),
                    shift * metres * share,
                    turn * radians * share,
                    at.envelope,
                ))
            }
        }
    }

    /// Relative steps add up, so that their path is the same at any speed. Against resistance they would add up to an
    /// ever harder push, so there each starts close to where the arm is.
    fn start_of_step(&self, Situation { envelope, measured, is_resisted, .. }: &Situation) -> Joints {
        if !is_resisted {
            return self.target.clone();
        }
        let lead = envelope.sag / 2.0;
        &measured.joints + (&self.target - &measured.joints).map(|way| way.clamp(-lead, lead))
    }
}
