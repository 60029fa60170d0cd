//! The little of a recorded run that a diagnosis needs.

use std::{fmt, sync::Arc};

use gamma_memory::{
    bank::BankLine,
    episode::{Mark, Outcome},
    pack::Pack,
    setup::Setup,
    stamp::Stamp,
    step::Subgoal,
    window::{Phase, Tick},
};
use serde::{Serialize, Serializer};

use crate::notes::Note;

/// A tick, as `gamma replay --json` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct When {
    pub seq: u32,
    #[serde(serialize_with = "as_text")]
    pub phase: Phase,
    pub tick: u32,
    /// Seconds from the first image.
    pub time: f64,
}

impl When {
    pub fn new(tick: &Tick, first_image: Stamp) -> Self {
        Self { seq: tick.seq, phase: tick.phase, tick: tick.number, time: tick.end.seconds_since(first_image) }
    }
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tick {} ({:.1} s)", self.phase, self.tick, self.time)
    }
}

fn as_text<S: Serializer>(value: &impl fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

/// What the arm was told on one tick.
#[derive(Clone, Debug, Default)]
pub struct Moment {
    pub when: When,
    pub subgoal: Option<Subgoal>,
    /// Why there is none, or else what its evidence lacks.
    pub awaiting: String,
}

#[derive(Debug, Serialize)]
pub struct TimedGate {
    /// Seconds from the first image.
    pub time: f64,
    pub plan_step: u32,
    pub verdict: String,
    pub claim: String,
    pub reason: String,
}

#[derive(Debug, Serialize)]
pub struct Divergence {
    pub seq: u32,
    /// `None` if that tick cannot be read.
    pub at: Option<When>,
    pub what: String,
}

#[derive(Default, Serialize)]
pub struct Run {
    pub bag: String,
    pub episode: String,
    pub instruction: String,
    /// The first pattern of the pack's task.
    pub task: String,
    #[serde(serialize_with = "as_text")]
    pub outcome: Outcome,
    pub reason: String,
    /// The operator's last.
    pub mark: Option<Mark>,
    /// Whether a step spent its budget.
    pub given_up: bool,
    pub ticks: u32,
    pub seconds: f64,
    pub divergence: Option<Divergence>,
    /// Why the record is not whole.
    pub warning: Option<String>,
    pub notes: Vec<Note>,
    /// Baton's, as they were recorded. They are not judged again.
    pub gates: Vec<TimedGate>,
    #[serde(serialize_with = "texts")]
    pub bank: Vec<BankLine>,
    #[serde(skip)]
    pub setups: Vec<Setup>,
    #[serde(skip)]
    pub pack: Option<Arc<Pack>>,
    #[serde(skip)]
    pub first_image: Stamp,
    /// One for each tick.
    #[serde(skip)]
    pub moments: Vec<Moment>,
}

fn texts<S: Serializer>(lines: &[BankLine], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lines.iter().map(|line| &line.entry.text))
}

impl Run {
    /// The first that this node recorded.
    pub fn setup(&self, node: &str) -> Option<&Setup> {
        self.setups.iter().find(|setup| setup.node == node)
    }

    pub fn executed(&self) -> &[Moment] {
        &self.moments[self.moments.iter().take_while(|it| it.when.phase == Phase::Demonstration).count()..]
    }

    /// By the operator's word or, without it, by a step's budget.
    pub fn has_failed(&self) -> bool {
        self.mark.as_ref().map_or(self.given_up, |mark| !mark.succeeded)
    }
}
