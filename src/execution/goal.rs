//! The goal and the result of `ExecuteSubgoal`, which both the executor and the baton node serve.

use gamma_bank::step::Subgoal;
use gamma_world::stamp::Stamp;

#[derive(Clone, Debug, PartialEq)]
pub struct SubgoalGoal {
    pub episode: String,
    pub instruction: String,
    pub subgoal: Subgoal,
    /// When it takes over, on the robot's clock. `None` means at once.
    pub start: Option<Stamp>,
    /// The plan's steps after this one.
    pub remaining: Vec<Subgoal>,
}

/// How a goal has ended. `Id` is whatever the caller has named it by.
#[derive(Debug, PartialEq)]
pub struct GoalResult<Id> {
    pub id: Id,
    pub has_succeeded: bool,
    pub reason: String,
}

impl<Id> GoalResult<Id> {
    pub fn succeeded(id: Id, reason: &str) -> Self {
        Self { id, has_succeeded: true, reason: reason.into() }
    }

    pub fn aborted(id: Id, reason: &str) -> Self {
        Self { id, has_succeeded: false, reason: reason.into() }
    }
}
