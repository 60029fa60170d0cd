//! What the conductor publishes, and the heartbeats that it hears.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    doubt::Doubt,
    harness::Decision,
    stamp::Stamp,
    step::{Subgoal, Switch},
    window::{Notice, Tick},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    pub id: String,
    pub instruction: String,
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

    /// The oldest stamp that the execution's first frame may have. `None` while the operator has yet to say.
    pub fn execution_from(&self) -> Option<Stamp> {
        match self.execution {
            Execution::AtOnce | Execution::Requested => Some(Stamp(i64::MIN)),
            Execution::OnRequest => None,
            Execution::AtStamp => Some(self.execution_start),
        }
    }
}

/// When the execution starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Execution {
    #[default]
    AtOnce,
    OnRequest,
    Requested,
    AtStamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    #[default]
    Running,
    Completed,
    Canceled,
    Failed,
    Refused,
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

/// What the robot should be doing now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Directive {
    pub tick: Tick,
    /// `None` while the arm must hold.
    pub subgoal: Option<Subgoal>,
    pub hold: String,
    /// What the operator must answer before the hold ends.
    pub doubt: Option<Doubt>,
    pub next: Option<Switch>,
}

impl Directive {
    /// How the hold at an episode's end begins.
    pub const ENDED: &str = "the episode has ended";
}

impl From<&Decision> for Directive {
    fn from(Decision { tick, subgoal, hold, doubt, next, .. }: &Decision) -> Self {
        Self {
            tick: tick.clone(),
            subgoal: subgoal.clone().filter(|_| hold.is_empty()),
            hold: hold.clone(),
            doubt: doubt.clone(),
            next: next.clone(),
        }
    }
}

impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subgoal {
            Some(subgoal) => f.write_str(&subgoal.text),
            None => write!(f, "holding: {}", self.hold),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub node: String,
    /// The last episode that it has heard of.
    pub episode: String,
    /// Why it cannot go on with that episode.
    pub fault: String,
    /// Whether that episode was running, as far as it has heard.
    pub is_running: bool,
    /// Why the arm must hold until this node can go on.
    pub hold: String,
    /// It differs for each start of the node.
    pub instance: u64,
}

/// Whether an episode did what it was told, as the operator saw it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub episode: String,
    pub succeeded: bool,
    pub note: String,
}
