//! What is remembered: attempts, each with the lessons that it taught. Nothing is ever changed or taken away.

use std::fmt;

use crate::{
    contract::{Constraint, Entry},
    posture::{Direction, Posture},
    skill::Skill,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attempt {
    /// The episode's id, which names its bag and the bank's lines. Empty if nothing ran.
    pub episode: String,
    /// What was being explored.
    pub stage: String,
    /// The subtasks that succeeded, in order. Each boundary between them has been crossed.
    pub done: Vec<String>,
    pub failure: Option<String>,
    pub lessons: Vec<Lesson>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Lesson {
    Rival(Rival),
    Failure(Failure),
    /// A skill that is no longer used, as a later rival has taken its place.
    Retired {
        subtask: String,
        skill: Skill,
    },
    Entry {
        from: String,
        to: String,
        entry: Entry,
    },
    Constraint {
        from: String,
        to: String,
        constraint: Constraint,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rival {
    pub subtask: String,
    pub skill: Skill,
    /// The posture that it has worked from, and where the hand pointed at its end.
    pub began: Option<Posture>,
    pub ended: Option<Direction>,
}

impl Rival {
    pub fn form(&self) -> Option<Direction> {
        self.ended.or(self.skill.turns_to())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub subtask: String,
    /// `None` if the agent's answer was no skill.
    pub skill: Option<Skill>,
    /// Where the hand pointed, if it carried something.
    pub grasp: Option<Direction>,
    pub what: String,
}

impl Lesson {
    pub fn check(&self) -> Result<(), String> {
        if self.subtasks().iter().any(|name| name.trim().is_empty()) {
            return Err("a subtask has no name".into());
        }
        match self {
            Self::Rival(Rival { skill, began, .. }) => skill.check().and(began.iter().try_for_each(|it| {
                Entry { attitude: Some(it.attitude), height: Some(it.height), width: Some(it.width) }.check()
            })),
            Self::Entry { entry, .. } => entry.check(),
            Self::Failure(_) | Self::Retired { .. } | Self::Constraint { .. } => Ok(()),
        }
    }

    pub fn subtasks(&self) -> Vec<&String> {
        match self {
            Self::Rival(Rival { subtask, .. })
            | Self::Failure(Failure { subtask, .. })
            | Self::Retired { subtask, .. } => {
                vec![subtask]
            }
            Self::Entry { from, to, .. } | Self::Constraint { from, to, .. } => vec![from, to],
        }
    }
}

impl fmt::Display for Lesson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rival(Rival { subtask, skill, .. }) => write!(f, "To {subtask}: {skill}."),
            Self::Failure(Failure { skill, grasp, what, .. }) => {
                write!(f, "It failed: {what}.")?;
                grasp.iter().try_for_each(|grasp| write!(f, " The full hand pointed {grasp}."))?;
                skill.iter().try_for_each(|skill| write!(f, " It had tried: {skill}."))
            }
            Self::Retired { skill, .. } => write!(f, "This is no longer used: {skill}."),
            Self::Entry { from, to, entry } => write!(f, "After \"{from}\", \"{to}\" starts only once {entry}."),
            Self::Constraint { from, to, constraint } => write!(f, "Before \"{to}\", \"{from}\" {constraint}."),
        }
    }
}
