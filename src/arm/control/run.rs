//! One primitive under way: what it asks of each cycle, and when it is over.

use std::time::Duration;

use gamma_world::perception::FingerEvent;

use super::{grip::Grip, path::Path, playback::Situation};
use crate::{
    Joints,
    limits::{
        TrackingLimit,
        resistance::{Resistance, distance},
    },
    primitive::{Invocation, Primitive, Until},
    space::{self, Isometry},
};

/// In metres: a hand this near has arrived, and one that stands further off is resisted. A policy's contact may press more.
const ARRIVED: f64 = 0.012;
const PRESSED: f64 = 0.025;
/// In radians: a command this near its target is there.
const THERE: f64 = 2e-3;
/// How long the joints must stray to count as resisted: a third of what latches a tracking error.
const DEFLECTED_FOR: Duration = Duration::from_millis(100);

pub enum Step {
    Toward(Joints),
    Fingers {
        closes: bool,
    },
    /// With whether a grasp must be kept, whatever the policy says.
    Policy {
        keeps_grasp: bool,
    },
    End(Result<(), String>),
}

/// Where the arm has been sent, and what else a primitive goes by.
pub struct Progress<'a> {
    pub present: &'a Joints,
    pub grip: &'a Grip,
    /// The step that is due by the bank. `None` until a bank of this episode has come.
    pub plan_step: Option<u32>,
    /// Whether the motion starts from a rest, as after a hold, in which someone may have moved the arm.
    pub is_starting: bool,
    pub is_dry_run: bool,
    /// When the newest measurement was taken.
    pub measured_at: Duration,
}

pub struct Run {
    primitive: Primitive,
    path: Option<Path>,
    /// When it began, and whether the hand then held something.
    began: Option<(Duration, bool)>,
    /// How long the primitive has run, without its holds.
    acted: Duration,
    resistance: Resistance,
    /// A hand that slides along something never stands, but its joints stray.
    deflection: TrackingLimit,
    /// Where the arm met resistance, and the failure to report. The command first goes back there, to stop pressing.
    yielding: Option<(Joints, String)>,
}

impl Run {
    pub fn new(primitive: Primitive, tracking_error: f64) -> Self {
        let (resistance, deflection) = (Resistance::default(), TrackingLimit::new(tracking_error, DEFLECTED_FOR));
        Self { primitive, path: None, began: None, acted: Duration::ZERO, resistance, deflection, yielding: None }
    }

    pub fn needs_the_policy(&self) -> bool {
        matches!(self.primitive, Primitive::Act(_))
    }

    pub fn step(&mut self, at: &Situation, so_far: &Progress) -> Step {
        let (began, held) = *self.began.get_or_insert((at.now, so_far.grip.taken_at.is_some()));
        self.acted += at.envelope.cycle;
        if so_far.is_starting {
            self.path = None;
        }
        if let Some((place, why)) = self.yielding(at, so_far) {
            let is_back = (place - at.commanded).amax() < THERE;
            return if is_back { Step::End(Err(why.clone())) } else { Step::Toward(place.clone()) };
        }
        let hand = at.envelope.kinematics.hand(at.commanded);
        let goal = match &self.primitive {
            Primitive::Move(pose) => Isometry { translation: space::isometry(*pose).translation, ..hand },
            Primitive::Orient(pose) => Isometry { rotation: space::isometry(*pose).rotation, ..hand },
            Primitive::Open | Primitive::Close => {
                let closes = self.primitive == Primitive::Close;
                return so_far.grip.outcome(closes, began, at.now).map_or(Step::Fingers { closes }, Step::End);
            }
            Primitive::Check(poses) => {
                let goals: Vec<Isometry> = poses.iter().copied().map(space::isometry).collect();
                return Step::End(Path::plan(at.envelope, at.commanded, &goals).map(drop));
            }
            Primitive::Act(invocation) => return act(invocation, self.acted, held, at, so_far),
            Primitive::Locate(_) | Primitive::Sight(_) => return Step::End(Ok(())),
        };
        let path = match self.path.take().map_or_else(|| Path::plan(at.envelope, at.commanded, &[goal]), Ok) {
            Ok(path) => self.path.insert(path),
            Err(why) => return Step::End(Err(why)),
        };
        let has_arrived = |end: &Joints| {
            let is_there = distance(&at.envelope.kinematics.hand(end), &at.measured.hand) <= ARRIVED;
            (end - so_far.present).amax() < THERE && (is_there || so_far.is_dry_run)
        };
        if path.end().is_some_and(has_arrived) {
            return Step::End(Ok(()));
        }
        Step::Toward(path.aim(at.envelope, at.commanded, at.now))
    }

    fn yielding(&mut self, at: &Situation, so_far: &Progress) -> Option<&(Joints, String)> {
        let most = if self.needs_the_policy() { PRESSED } else { ARRIVED };
        let commanded = at.envelope.kinematics.hand(so_far.present);
        let stands = self.resistance.watch(&commanded, &at.measured.hand, most, at.now, so_far.measured_at);
        let error = so_far.present - &at.measured.joints;
        let is_deflected = self.deflection.watch(&error, at.now, so_far.measured_at).is_some();
        if (stands || is_deflected) && !so_far.is_dry_run && self.yielding.is_none() {
            let behind = 100.0 * distance(&commanded, &at.measured.hand);
            let why = format!("the hand met resistance, and stopped {behind:.0} cm short");
            self.yielding = Some((at.measured.joints.clone(), why));
        }
        self.yielding.as_ref()
    }
}

fn act(invocation: &Invocation, acted: Duration, held: bool, at: &Situation, so_far: &Progress) -> Step {
    let (Invocation { until, rise, plan_step, seconds, .. }, grip) = (invocation, so_far.grip);
    let has_stopped = match until {
        Until::Grasped => grip.taken_at.is_some(),
        Until::Lifted => grip.taken_at.is_some_and(|height| at.measured.hand.translation.z >= height + rise),
        Until::Released => grip.event == Some(FingerEvent::Opened),
        Until::Completed => false,
    };
    let failure = match grip.event {
        _ if has_stopped || so_far.plan_step > Some(*plan_step) => return Step::End(Ok(())),
        _ if acted.as_secs_f64() > *seconds => format!("the policy did not finish within {seconds} s"),
        // A policy may push with its fingers closed.
        Some(FingerEvent::Missed) if *until != Until::Completed => "the fingers closed on nothing".into(),
        Some(FingerEvent::Slipped) => "what the fingers held has slipped".into(),
        _ => {
            let may_let_go = *until == Until::Released || *until == Until::Completed && !held;
            return Step::Policy { keeps_grasp: grip.taken_at.is_some() && !may_let_go };
        }
    };
    Step::End(Err(failure))
}
