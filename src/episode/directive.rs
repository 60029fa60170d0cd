//! What the conductor tells the arm.

use std::fmt;

use gamma_bank::{
    doubt::Doubt,
    step::{Subgoal, Switch},
};
use gamma_harness::decision::Decision;
use gamma_world::window::Tick;

/// What the robot should be doing now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Directive {
    pub tick: Tick,
    /// `None` while the arm must hold.
    pub subgoal: Option<Subgoal>,
    pub hold: Option<DirectiveHold>,
    /// What the operator must answer before the hold ends.
    pub doubt: Option<Doubt>,
    pub next: Option<Switch>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DirectiveHold {
    pub cause: HoldCause,
    /// For a person to read.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoldCause {
    /// The tick's decision holds.
    Harness,
    NoEpisode,
    /// The episode's first tick has not been decided.
    Starting,
    /// The last subgoal is too old to act on.
    Stale,
    /// A node has asked for it, as for a full disk.
    Node,
    Ended,
}

impl Directive {
    pub fn holding(tick: Tick, cause: HoldCause, reason: impl Into<String>) -> Self {
        Self { tick, hold: Some(DirectiveHold { cause, reason: reason.into() }), ..Self::default() }
    }

    pub fn hold_cause(&self) -> Option<HoldCause> {
        self.hold.as_ref().map(|hold| hold.cause)
    }

    /// Empty while nothing holds the arm.
    pub fn hold_reason(&self) -> &str {
        self.hold.as_ref().map_or("", |hold| &hold.reason)
    }
}

impl From<&Decision> for Directive {
    fn from(decision: &Decision) -> Self {
        let tick = decision.tick.clone();
        let directive = match &decision.hold {
            Some(hold) => Self::holding(tick, HoldCause::Harness, hold.reason()),
            None => Self { tick, subgoal: decision.subgoal.clone(), ..Self::default() },
        };
        Self { doubt: decision.doubt().cloned(), next: decision.next.clone(), ..directive }
    }
}

impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subgoal {
            Some(subgoal) => f.write_str(&subgoal.text),
            None => write!(f, "holding: {}", self.hold_reason()),
        }
    }
}
