//! The end of a tick, and what the harness carries over to the next.

use std::sync::Arc;

use gamma_bank::{
    doubt::Doubt,
    step::{Subgoal, Switch},
};
use gamma_world::window::Tick;

use crate::{attempt::Attempt, claim::Claim, verdict::Verdict};

/// All that the harness carries from one tick to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HarnessState {
    pub deferred: Vec<Deferral>,
    pub attempt: Option<Attempt>,
    /// How long the arm has been held since the plan last moved, or the operator answered.
    pub held_seconds: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Deferral {
    pub claim: Claim,
    pub since_seq: u32,
}

/// Why the arm must not act. Each `reason` is for a person to read.
#[derive(Clone, Debug, PartialEq)]
pub enum Hold {
    /// A later tick may end it: the demonstration still runs, the bank lacks a line, or the camera shows nothing.
    Waiting { reason: String },
    /// Only the operator's answer ends it.
    Asking { doubt: Doubt, reason: String },
    /// Nothing ends it: a step or a hold has spent its budget, or the plan has failed.
    GivenUp { reason: String },
}

impl Hold {
    pub fn reason(&self) -> &str {
        let (Self::Waiting { reason } | Self::Asking { reason, .. } | Self::GivenUp { reason }) = self;
        reason
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decision {
    pub tick: Tick,
    /// The ruling on the proposal.
    pub verdict: Option<Verdict>,
    pub subgoal: Option<Subgoal>,
    /// The plan's later steps. In a hold with no step left, it has the finish that is withheld.
    pub remaining: Arc<[Subgoal]>,
    /// `None` when the arm may act on the subgoal.
    pub hold: Option<Hold>,
    pub state: HarnessState,
    pub next: Option<Switch>,
}

impl Decision {
    /// Whether the whole plan is completed.
    pub fn is_finished(&self) -> bool {
        self.subgoal.as_ref().is_some_and(|subgoal| subgoal.step.is_none())
    }

    /// The finish, if every step is completed and the goal has yet to be seen. The operator may confirm it.
    pub fn withheld_finish(&self) -> Option<&Subgoal> {
        self.remaining.first().filter(|it| it.step.is_none() && !self.has_given_up())
    }

    pub fn has_given_up(&self) -> bool {
        matches!(self.hold, Some(Hold::GivenUp { .. }))
    }

    /// What the operator must answer before the hold ends.
    pub fn doubt(&self) -> Option<&Doubt> {
        match &self.hold {
            Some(Hold::Asking { doubt, .. }) => Some(doubt),
            _ => None,
        }
    }

    /// The state that this hands to `tick`: none, unless `tick` is the next of the same episode.
    pub fn state_for(&self, tick: &Tick) -> HarnessState {
        if tick.follows(&self.tick) { self.state.clone() } else { HarnessState::default() }
    }
}
