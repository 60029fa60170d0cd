//! What is stored: attempts, each with the lessons that it taught. Nothing is ever changed or taken away.

use std::fmt;

use gamma_text::yaml::{FileError, TextFile};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{
    contract::{Constraint, Entry},
    posture::{Direction, Posture},
    skill::Skill,
    subtask::plain,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Attempt {
    /// It names the bag and the bank's lines. Empty if nothing ran.
    pub episode: String,
    /// What was being explored.
    pub stage: String,
    /// The subtasks that succeeded, in order. Each boundary between them has been crossed.
    pub done: Vec<String>,
    pub failure: Option<String>,
    pub lessons: Vec<Lesson>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Lesson {
    Rival(Rival),
    Failure(Failure),
    /// A later rival has taken its place.
    Retired {
        #[serde(deserialize_with = "kind")]
        subtask: String,
        skill: Skill,
    },
    Entry {
        #[serde(deserialize_with = "kind")]
        from: String,
        #[serde(deserialize_with = "kind")]
        to: String,
        entry: Entry,
    },
    Constraint {
        #[serde(deserialize_with = "kind")]
        from: String,
        #[serde(deserialize_with = "kind")]
        to: String,
        constraint: Constraint,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rival {
    #[serde(deserialize_with = "kind")]
    pub subtask: String,
    pub skill: Skill,
    /// The posture that it has worked from, and where the hand pointed at its end.
    #[serde(default)]
    pub began: Option<Posture>,
    #[serde(default)]
    pub ended: Option<Direction>,
}

impl Rival {
    pub fn form(&self) -> Option<Direction> {
        self.ended.or(self.skill.turns_to())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    #[serde(deserialize_with = "kind")]
    pub subtask: String,
    /// `None` for a program that gave none.
    pub skill: Option<Skill>,
    /// Where the hand pointed, if it carried something.
    pub grasp: Option<Direction>,
    pub what: String,
}

fn kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::deserialize(deserializer).map(|typed| plain(&typed))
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

/// The file of `gamma baton export` and `import`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Export {
    pub format: u32,
    /// One that is written by hand may leave it out.
    #[serde(default)]
    pub robot: Option<String>,
    #[serde(with = "serde_yaml::with::singleton_map_recursive")]
    pub attempts: Vec<Attempt>,
}

impl Export {
    pub const FORMAT: u32 = 1;

    pub fn parse(file: &TextFile) -> Result<Self, FileError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let Version { format } = file.parse()?;
        if format != Self::FORMAT {
            return Err(file.error_at(&["format"], format!("this gamma reads format {}, not {format}", Self::FORMAT)));
        }
        let export: Self = file.parse()?;
        for (number, attempt) in export.attempts.iter().enumerate() {
            for (at, lesson) in attempt.lessons.iter().enumerate() {
                let path = ["attempts", &number.to_string(), "lessons", &at.to_string()];
                lesson.check().map_err(|why| file.error_at(&path, why))?;
            }
        }
        Ok(export)
    }
}
