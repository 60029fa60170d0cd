//! The fixed vocabulary of predicates that completes a sentence. `docs/packs.md` describes each.

mod hand;
mod handling;
mod objects;
mod strokes;
mod timing;

pub use hand::DEFAULT_RISE;
use serde::{Deserialize, Serialize};
pub use strokes::{Side, Turn};

use crate::{
    pack::Pack,
    perception::TILTED,
    stamp::Stamp,
    step::Step,
    window::{NoticeKind, Track, View, Window},
};

const WILL_PASS: &str = "will_pass";

/// One predicate, tried on a window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub predicate: String,
    pub held_at: Option<Stamp>,
    pub detail: String,
}

impl Evidence {
    pub fn is_prediction(&self) -> bool {
        self.predicate == WILL_PASS
    }
}

/// When the last of them came true, if all hold.
pub fn all_held_at(evidence: &[Evidence]) -> Option<Stamp> {
    evidence.iter().map(|it| it.held_at).collect::<Option<Vec<_>>>()?.into_iter().max()
}

/// What a person wants to know: why they hold or, if some do not, why not.
pub fn summary(evidence: &[Evidence]) -> String {
    let all_hold = all_held_at(evidence).is_some();
    let telling = evidence.iter().filter(|it| all_hold || it.held_at.is_none());
    let mut details: Vec<&str> = telling.map(|it| it.detail.as_str()).collect();
    details.dedup();
    details.join("; ")
}

/// Each string but `with` names one of the sentence's slots. Radii are in pixels, and follow the target's size unless given.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Predicate {
    Grasped { object: String },
    Lifted { object: String, rise: Option<f32>, radius: Option<f32> },
    Released { object: Option<String> },
    RestingOn { object: String, target: String, radius: Option<f32> },
    DippedIn { target: String, below: f64, radius: Option<f32> },
    TiltedOver { object: String, target: String, degrees: Option<f32>, radius: Option<f32> },
    Pulled { object: String, metres: Option<f64> },
    Pushed { object: String, metres: Option<f64> },
    Reached { target: String, radius: Option<f32> },
    Beside { target: String, side: Side, radius: Option<f32> },
    Rounded { target: String, toward: Side, sense: Turn, radius: Option<f32> },
    Marked { target: String, with: String },
    Touched { object: String },
    Moved { object: String },
    Raised { object: String },
    Appeared { object: String },
    Vanished { object: String },
    Covered { object: String, by: Option<String> },
    Occluded { object: String },
    WillPass { object: String, target: String, nth: String, lead: f64 },
    Confirmed {},
}

/// When a predicate came true or why it has not, and what was measured.
type Finding = Result<(Stamp, String), String>;

/// What a predicate is tried on.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub pack: &'a Pack,
    pub window: &'a Window,
    pub step: &'a Step,
    /// `None` in a demonstration.
    pub plan_step: Option<u32>,
    /// Whatever happened up to this stamp has already completed something.
    pub since: Stamp,
}

impl<'a> Trial<'a> {
    /// Tries each of the sentence's predicates. Those of `earlier` that caught a passing moment stand.
    pub fn run(&self, earlier: &[Evidence]) -> Vec<Evidence> {
        let predicates = self.pack.spec().sentences.get(&self.step.sentence).map_or(&[][..], |it| &it.evidence);
        let judge = |(at, predicate): (usize, &Predicate)| {
            let caught = earlier.get(at).filter(|it| predicate.is_momentary() && it.held_at.is_some());
            caught.cloned().unwrap_or_else(|| predicate.judge(self))
        };
        predicates.iter().enumerate().map(judge).collect()
    }

    fn track(&self, slot: &str) -> Result<&'a Track, String> {
        let object = self.step.object(slot).ok_or_else(|| format!("the step names no {slot}"))?;
        self.window.track_of(object).ok_or_else(|| format!("no {object} has been seen"))
    }

    fn fresh(&self, stamp: Stamp, detail: String) -> Finding {
        if stamp > self.since { Ok((stamp, detail)) } else { Err(format!("{detail}, but since before this step")) }
    }

    /// The first new frame that shows what the frame before it did not. A demonstration's first frame counts as one.
    fn onset(&self, shows: impl Fn(&View) -> bool) -> Option<Stamp> {
        let opening = self.window.views.first().filter(|_| self.plan_step.is_none() && self.window.tick.seq == 1);
        if let Some(first) = opening.filter(|first| shows(first)) {
            return Some(first.stamp);
        }
        let mut pairs = self.window.views.windows(2).filter(|pair| pair[1].stamp > self.since);
        pairs.find(|pair| !shows(&pair[0]) && shows(&pair[1])).map(|pair| pair[1].stamp)
    }

    fn confirmed(&self) -> Finding {
        let mut notices = self.window.notices.iter().filter(|notice| Some(notice.plan_step) == self.plan_step);
        if notices.any(|notice| notice.kind == NoticeKind::OperatorConfirmed) {
            return Ok((self.window.tick.end, "the operator has confirmed it".into()));
        }
        Err("the operator has not confirmed it".into())
    }
}

impl Predicate {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Grasped { .. } => "grasped",
            Self::Lifted { .. } => "lifted",
            Self::Released { .. } => "released",
            Self::RestingOn { .. } => "resting_on",
            Self::DippedIn { .. } => "dipped_in",
            Self::TiltedOver { .. } => "tilted_over",
            Self::Pulled { .. } => "pulled",
            Self::Pushed { .. } => "pushed",
            Self::Reached { .. } => "reached",
            Self::Beside { .. } => "beside",
            Self::Rounded { .. } => "rounded",
            Self::Marked { .. } => "marked",
            Self::Touched { .. } => "touched",
            Self::Moved { .. } => "moved",
            Self::Raised { .. } => "raised",
            Self::Appeared { .. } => "appeared",
            Self::Vanished { .. } => "vanished",
            Self::Covered { .. } => "covered",
            Self::Occluded { .. } => "occluded",
            Self::WillPass { .. } => WILL_PASS,
            Self::Confirmed {} => "confirmed",
        }
    }

    /// The slot of the object that is in the hand once this holds.
    pub fn taken(&self) -> Option<&String> {
        if let Self::Grasped { object } | Self::Lifted { object, .. } = self { Some(object) } else { None }
    }

    pub fn lets_go(&self) -> bool {
        matches!(self, Self::Released { .. } | Self::RestingOn { .. })
    }

    pub fn slots(&self) -> Vec<&String> {
        match self {
            Self::Grasped { object }
            | Self::Lifted { object, .. }
            | Self::Pulled { object, .. }
            | Self::Pushed { object, .. }
            | Self::Touched { object }
            | Self::Moved { object }
            | Self::Raised { object }
            | Self::Appeared { object }
            | Self::Vanished { object }
            | Self::Occluded { object } => vec![object],
            Self::Released { object } => object.iter().collect(),
            Self::RestingOn { object, target, .. }
            | Self::TiltedOver { object, target, .. }
            | Self::WillPass { object, target, .. } => vec![object, target],
            Self::DippedIn { target, .. }
            | Self::Reached { target, .. }
            | Self::Beside { target, .. }
            | Self::Rounded { target, .. }
            | Self::Marked { target, .. } => vec![target],
            Self::Covered { object, by } => [object].into_iter().chain(by).collect(),
            Self::Confirmed {} => vec![],
        }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        match *self {
            Self::Lifted { rise: Some(rise), .. } if !(0.001..=1.0).contains(&rise) => {
                Err(format!("a `rise` of {rise} is outside 0.001 to 1 metres"))
            }
            Self::DippedIn { below, .. } if !(-3.0..=3.0).contains(&below) => {
                Err(format!("a `below` of {below} is outside -3 to 3 metres"))
            }
            Self::TiltedOver { degrees: Some(degrees), .. } if !(TILTED..=180.0).contains(&degrees) => {
                Err(format!("`degrees` of {degrees} are outside {TILTED} to 180"))
            }
            Self::Pulled { metres: Some(metres), .. } | Self::Pushed { metres: Some(metres), .. }
                if !(0.01..=1.0).contains(&metres) =>
            {
                Err(format!("`metres` of {metres} are outside 0.01 to 1"))
            }
            Self::RestingOn { radius: Some(radius), .. }
            | Self::TiltedOver { radius: Some(radius), .. }
            | Self::Lifted { radius: Some(radius), .. }
            | Self::DippedIn { radius: Some(radius), .. }
            | Self::Reached { radius: Some(radius), .. }
            | Self::Beside { radius: Some(radius), .. }
            | Self::Rounded { radius: Some(radius), .. }
                if !(1.0..=2048.0).contains(&radius) =>
            {
                Err(format!("a `radius` of {radius} is outside 1 to 2048 pixels"))
            }
            Self::WillPass { lead, .. } if !(0.0..=60.0).contains(&lead) => {
                Err(format!("a `lead` of {lead} is outside 0 to 60 seconds"))
            }
            _ => Ok(()),
        }
    }

    /// Whether only the window in which it happens shows it.
    pub(crate) fn is_momentary(&self) -> bool {
        matches!(
            self,
            Self::DippedIn { .. }
                | Self::Reached { .. }
                | Self::Beside { .. }
                | Self::Rounded { .. }
                | Self::Marked { .. }
                | Self::Raised { .. }
                | Self::Occluded { .. }
                | Self::Confirmed {}
        )
    }

    fn judge(&self, trial: &Trial) -> Evidence {
        let finding = match self {
            Self::Grasped { object } => trial.grasped(object),
            Self::Lifted { object, rise, radius } => trial.lifted(object, *rise, *radius),
            Self::Released { object } => trial.released(object.as_deref()),
            Self::RestingOn { object, target, radius } => trial.resting_on(object, target, *radius),
            Self::DippedIn { target, below, radius } => trial.dipped_in(target, *below, *radius),
            Self::TiltedOver { object, target, degrees, radius } => {
                trial.tilted_over(object, target, *degrees, *radius)
            }
            Self::Pulled { object, metres } => trial.pulled(object, *metres),
            Self::Pushed { object, metres } => trial.pushed(object, *metres),
            Self::Reached { target, radius } => trial.reached(target, *radius),
            Self::Beside { target, side, radius } => trial.beside(target, *side, *radius),
            Self::Rounded { target, toward, sense, radius } => trial.rounded(target, *toward, *sense, *radius),
            Self::Marked { target, with } => trial.marked(target, with),
            Self::Touched { object } => trial.touched(object),
            Self::Raised { object } => trial.raised(object),
            Self::Moved { object } => trial.moved(object),
            Self::Appeared { object } => trial.appeared(object),
            Self::Vanished { object } => trial.vanished(object),
            Self::Covered { object, by } => trial.covered(object, by.as_deref()),
            Self::Occluded { object } => trial.occluded(object),
            Self::WillPass { object, target, nth, lead } => trial.will_pass(object, target, nth, *lead),
            Self::Confirmed {} => trial.confirmed(),
        };
        let (held_at, detail) = finding.map_or_else(|why| (None, why), |(stamp, detail)| (Some(stamp), detail));
        Evidence { predicate: self.name().into(), held_at, detail }
    }
}
