//! Going through a chunk: which step is due, and the target that it sets.

use std::time::Duration;

use k::{Isometry3, Translation3, UnitQuaternion, Vector3};

use super::envelope::Envelope;
use crate::{
    Joints,
    embodiment::{Actions, ArmAction, Embodiment, Measured},
    policy::Chunk,
};

/// Seconds at full speed. The next step waits while the arm is further behind, so a slow arm still follows the path.
const BEHIND: f64 = 0.25;
/// The same, before the gripper opens or closes.
const BEHIND_FOR_THE_GRIPPER: f64 = 0.06;
/// Replies vary, so each is expected to take this much longer than the last.
const LATENCY_MARGIN: f64 = 1.3;

pub struct Playback {
    actions: Actions,
    steps: Chunk,
    /// The step that it began with, and the one that runs.
    first: usize,
    index: usize,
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
        let (from, target, period) = (at.measured.joints.clone(), at.measured.joints.clone(), actions.period());
        let mut playback = Self { actions, steps, first: 0, index: 0, began: at.now, period, from, target };
        let last = playback.steps.len() - 1;
        playback.first = running.map_or(0, |(_, ran)| ran.min(last));
        if matches!(actions.arm, ArmAction::Joints) {
            let targets = (0..=last).map(|index| playback.target_of(index, at)).collect::<Result<Vec<_>, _>>()?;
            // The policy saw where the arm was, which is some steps behind its target. Going back there would be a jolt.
            if let Some((running, _)) = running {
                let distance = |index: &usize| (&targets[*index] - &running.target).norm();
                let near = (playback.first..=last).take(1 + (BEHIND * actions.rate).ceil() as usize);
                playback.first = near.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(last);
                // The new chunk finishes the running step, and does not start it again.
                playback.began = running.began;
                playback.target = running.from.clone();
            }
        }
        playback.begin(playback.first, at).map(|()| playback)
    }

    /// Goes on to the next step if it is due, and says whether it has. `commanded` is where the arm has been sent.
    pub fn advance(&mut self, commanded: &Joints, latency: Duration, at: &Situation) -> Result<bool, String> {
        // A chunk that would end before the next can come is drawn out.
        self.period =
            self.actions.period().max(latency.mul_f64(LATENCY_MARGIN / (self.steps.len() - self.first) as f64));
        let next = self.index + 1;
        if next == self.steps.len() || at.now < self.began + self.period {
            return Ok(false);
        }
        let allowed = if self.closes_at(next) == self.closes() { BEHIND } else { BEHIND_FOR_THE_GRIPPER };
        if at.envelope.velocity.seconds_for(&(&self.target - commanded)) > allowed {
            return Ok(false);
        }
        let due = self.began + self.period;
        self.begin(next, at)?;
        // A step keeps the rate, unless it has had to wait.
        self.began = due.max(at.now.saturating_sub(at.envelope.cycle));
        Ok(true)
    }

    /// Where the arm heads now. Absolute steps are points of a path, so it heads for the line between them.
    pub fn aim(&self, now: Duration) -> Joints {
        match self.actions.arm {
            ArmAction::Joints => {
                self.from.lerp(&self.target, now.saturating_sub(self.began).div_duration_f64(self.period).min(1.0))
            }
            ArmAction::JointSteps { .. } | ArmAction::HandSteps { .. } => self.target.clone(),
        }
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
        self.from = std::mem::replace(&mut self.target, target);
        Ok(())
    }

    fn target_of(&self, index: usize, Situation { envelope, measured, .. }: &Situation) -> Result<Joints, String> {
        let action = Joints::from_column_slice(&self.steps[index][..self.steps[index].len() - 1]);
        let clipped = action.map(|number| number.clamp(-1.0, 1.0));
        let target = match self.actions.arm {
            ArmAction::Joints => Ok(action),
            ArmAction::JointSteps { radians } => Ok(&measured.joints + clipped * radians),
            ArmAction::HandSteps { metres, radians } => {
                let [shift, turn] =
                    [0, 3].map(|first| Vector3::from_column_slice(&clipped.as_slice()[first..first + 3]));
                let place = measured.hand.translation.vector + shift * metres;
                let rotation = UnitQuaternion::from_scaled_axis(turn * radians) * measured.hand.rotation;
                let reached = envelope
                    .kinematics
                    .reach(&Isometry3::from_parts(Translation3::from(place), rotation), &measured.joints);
                reached.ok_or_else(|| format!("the hand cannot reach {:.3?} m", place.as_slice()))
            }
        };
        let checked = target.and_then(|target| envelope.check(&target).map(|()| target));
        checked.map_err(|why| format!("step {index} of the policy's chunk is refused: {why}"))
    }
}
