//! What a writer and a reasoner are to the harness.

use std::error::Error;

use gamma_bank::Bank;
use gamma_tasks::{pack::Pack, script::PlanError};
use gamma_world::{stamp::Stamp, window::Window};

use crate::{
    claim::{Claims, Proposal},
    decision::HarnessState,
};

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    /// A model that may answer the next tick has not answered this one. Every other error ends the episode.
    #[error("{0}")]
    Unanswered(String),
    /// The pack's plan has a fault.
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Failed(Box<dyn Error + Send + Sync>),
}

impl AgentError {
    pub fn failed(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Failed(error.into())
    }
}

/// Says what the window shows that the bank lacks.
pub trait Writer: Send {
    /// Whether [`Self::see`] must be given a window's new frames before it writes.
    fn reads_frames(&self) -> bool {
        false
    }

    fn see(&mut self, _stamp: Stamp, _png: &[u8]) {}

    /// Whether [`Self::read_ahead`] saves it any time.
    fn reads_ahead(&self) -> bool {
        false
    }

    /// Gets ready for the window that is still being filled, from its first frames. It changes no claim.
    fn read_ahead(&mut self, _open: &Window, _frames: &[(Stamp, &[u8])], _bank: &Bank, _state: &HarnessState) {}

    /// `bank` and `state` are as the previous tick left them.
    fn write(&mut self, window: &Window, bank: &Bank, state: &HarnessState) -> Result<Claims, AgentError>;
}

/// Names the next subgoal, with no pixels.
pub trait Reasoner: Send {
    /// Refuses a window that was grounded otherwise than it was trained for.
    fn accepts(&self, _window: &Window) -> Result<(), AgentError> {
        Ok(())
    }

    fn propose(&mut self, instruction: &str, bank: &Bank) -> Result<Proposal, AgentError>;

    /// Gets ready for this bank to gain a line. It changes no proposal.
    fn read_ahead(&mut self, _instruction: &str, _bank: &Bank) {}

    /// An instruction that the grammar reads, for a request that it has refused. `None` unless this is a model.
    fn plan(&mut self, _request: &str) -> Option<Result<String, AgentError>> {
        None
    }
}

/// `None` if the grammar reads the words as they are, and else the reasoner's plan for them.
pub fn plan_for(words: &str, pack: &Pack, reasoner: &mut dyn Reasoner) -> Result<Option<String>, AgentError> {
    let Err(refusal) = pack.task(words) else { return Ok(None) };
    let plan = if refusal.is_beyond_the_grammar() { reasoner.plan(words) } else { None };
    match plan {
        Some(Ok(plan)) => Ok(Some(plan)),
        Some(Err(why)) => Err(AgentError::failed(format!("{why}\nThe grammar had refused the instruction: {refusal}"))),
        None => Err(AgentError::failed(refusal)),
    }
}
