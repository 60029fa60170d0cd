//! What the bank gained and the arm was told, tick by tick.

use std::fmt;

use gamma_bank::{line::BankLine, step::Subgoal};
use gamma_evidence::summary;
use gamma_harness::{decision::Hold, tick::TickRecord};
use gamma_world::{
    stamp::Stamp,
    window::{Phase, Tick},
};
use serde::{Serialize, Serializer};

/// A tick, as `gamma replay --json` names it.
use crate::json::as_text;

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

/// What the arm was told on one tick.
#[derive(Clone, Debug, Default)]
pub struct Moment {
    pub when: When,
    pub subgoal: Option<Subgoal>,
    /// Why there is no subgoal, or else what its evidence lacks.
    pub awaiting: String,
    pub hold: Option<Hold>,
    /// Whether some of that evidence could not be measured.
    pub is_blind: bool,
}

#[derive(Default, Serialize)]
pub struct Timeline {
    #[serde(serialize_with = "texts")]
    pub bank: Vec<BankLine>,
    /// One for each tick.
    #[serde(skip)]
    pub moments: Vec<Moment>,
}

fn texts<S: Serializer>(lines: &[BankLine], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lines.iter().map(|line| &line.entry.text))
}

impl Timeline {
    pub(crate) fn add(&mut self, when: When, TickRecord { bank, decision, .. }: &TickRecord) {
        let awaiting = match (&decision.hold, &decision.state.attempt) {
            (Some(hold), _) => hold.reason().into(),
            (None, Some(attempt)) => summary(&attempt.evidence),
            (None, None) => String::new(),
        };
        let is_blind = decision.state.attempt.iter().flat_map(|it| &it.evidence).any(|it| it.is_unknown);
        let (subgoal, hold) = (decision.subgoal.clone(), decision.hold.clone());
        self.moments.push(Moment { when, subgoal, awaiting, hold, is_blind });
        self.bank.extend_from_slice(bank.lines().get(self.bank.len()..).unwrap_or_default());
    }

    /// The moments after the demonstration.
    pub fn executed(&self) -> &[Moment] {
        &self.moments[self.moments.iter().take_while(|it| it.when.phase == Phase::Demonstration).count()..]
    }
}
