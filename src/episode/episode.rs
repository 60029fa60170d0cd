//! An episode, and how it has ended.

use gamma_harness::decision::{Decision, Hold};
use gamma_world::{perception::ExecutionStart, stamp::Stamp, window::Notice};
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Episode {
    pub id: String,
    /// The task, in words that the grammar reads.
    pub instruction: String,
    /// What the operator asked for, if `instruction` is a model's plan for that. Else it is empty.
    pub request: String,
    pub execution: Execution,
    pub execution_start: Stamp,
    pub notices: Vec<Notice>,
    pub outcome: Outcome,
    pub reason: String,
    pub ticks: u32,
}

impl Episode {
    pub fn is_running(&self) -> bool {
        !self.id.is_empty() && self.outcome == Outcome::Running
    }

    /// The task as the operator worded it.
    pub fn as_asked(&self) -> &str {
        if self.request.is_empty() { &self.instruction } else { &self.request }
    }

    /// The execution's first frame. `None` while the operator has yet to end the demonstration.
    pub fn execution_from(&self) -> Option<ExecutionStart> {
        match self.execution {
            Execution::AtOnce | Execution::Requested => Some(ExecutionStart::NextFrame),
            Execution::OnRequest => None,
            Execution::AtStamp => Some(ExecutionStart::At(self.execution_start)),
        }
    }
}

/// When the execution starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Execution {
    #[default]
    AtOnce,
    OnRequest,
    Requested,
    AtStamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Running,
    Completed,
    Canceled,
    Failed,
    Refused,
}

impl Outcome {
    /// How and why a decision ends its episode, if it does.
    pub fn after(decision: &Decision) -> Option<(Self, String)> {
        match (&decision.subgoal, &decision.hold) {
            (Some(subgoal), _) if decision.is_finished() => Some((Self::Completed, subgoal.text.clone())),
            (_, Some(Hold::GivenUp { reason })) => Some((Self::Failed, reason.clone())),
            _ => None,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Running => "running",
            Self::Completed => "completed",
            Self::Canceled => "canceled",
            Self::Failed => "failed",
            Self::Refused => "refused",
        })
    }
}

/// Whether an episode did what it was told, as the operator saw it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mark {
    pub episode: String,
    pub succeeded: bool,
    pub note: String,
}

impl Mark {
    const MAX_NOTE_CHARS: usize = 1000;

    pub fn check(&self) -> Result<(), String> {
        if self.note.chars().count() > Self::MAX_NOTE_CHARS {
            return Err(format!("the note is over {} characters; shorten it", Self::MAX_NOTE_CHARS));
        }
        Ok(())
    }

    /// "success" or "failure".
    pub fn word(&self) -> &'static str {
        if self.succeeded { "success" } else { "failure" }
    }
}

/// An episode's reason starts with this if a client of `gamma serve` has said how it ended, whatever gamma thought.
pub const CLIENTS_WORD: &str = "the client reports";
