//! What a writer and a reasoner are to the harness.

use std::error::Error;

use gamma_bank::Bank;
use gamma_tasks::script::PlanError;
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
}
