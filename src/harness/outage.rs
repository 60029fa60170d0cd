//! Going on past the ticks that a model leaves unanswered.

use crate::{
    agent::AgentError,
    claim::{Claims, Proposal},
};
use gamma_world::window::Tick;

/// Unanswered ticks in a row. The harness raises what a writer has missed for two.
const LASTING_TICKS: u32 = 3;

/// An agent's message for one tick.
pub trait Answer {
    /// The message says why it is empty, so that an agent that cannot answer never passes for one with nothing to say.
    fn missing(tick: &Tick, why: &str) -> Self;

    /// What it said that is none of the pack's sentences.
    fn unreadable(&self) -> Option<&str>;
}

impl Answer for Claims {
    fn missing(tick: &Tick, why: &str) -> Self {
        Self { tick: tick.clone(), raw_answer: format!("no answer: {why}"), ..Self::default() }
    }

    fn unreadable(&self) -> Option<&str> {
        self.claims.iter().find(|claim| claim.event.is_none()).map(|claim| &*claim.text)
    }
}

impl Answer for Proposal {
    fn missing(tick: &Tick, why: &str) -> Self {
        Self { tick: tick.clone(), reason: format!("the reasoner has no answer: {why}"), ..Self::default() }
    }

    fn unreadable(&self) -> Option<&str> {
        (self.subgoal.is_none() && self.reason.is_empty()).then_some(&self.raw_answer)
    }
}

#[derive(Default)]
pub struct Outage {
    /// Unanswered ones in a row.
    ticks: u32,
    cause: String,
}

impl Outage {
    /// The answer or, on a tick that went unanswered, what stands for it. Any other error stays one.
    pub fn tolerate<A: Answer>(&mut self, tick: &Tick, answer: Result<A, AgentError>) -> Result<A, AgentError> {
        match answer {
            Err(AgentError::Unanswered(cause)) => {
                self.ticks = if tick.seq == 0 { 1 } else { self.ticks + 1 };
                self.cause = cause;
                Ok(A::missing(tick, &self.cause))
            }
            answer => {
                self.ticks = 0;
                answer
            }
        }
    }

    /// Why the last tick went unanswered, if it did.
    pub fn cause(&self) -> Option<&str> {
        (self.ticks > 0).then_some(&self.cause)
    }

    pub fn lasting(&self) -> Option<String> {
        (self.ticks >= LASTING_TICKS).then(|| format!("{LASTING_TICKS} ticks in a row had no answer: {}", self.cause))
    }
}
