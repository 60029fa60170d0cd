//! How a run ended or, where its bag cannot tell, what is the matter with that.

use std::fmt;

use gamma_episode::{Mark, Outcome};
use serde::{Serialize, Serializer};

pub const NO_END: &str = "the record has no end, as when its recorder is killed";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Completed,
    Failed,
    Canceled,
    Refused,
    /// Its recorder is writing it.
    Running,
    /// Its record has no end, and nothing is writing it.
    Unfinished,
    Damaged,
    /// A bag that is no record of gamma's.
    Foreign,
    /// A later gamma has written it.
    Newer,
}

impl Status {
    pub const ALL: [Self; 9] = [
        Self::Completed,
        Self::Failed,
        Self::Canceled,
        Self::Refused,
        Self::Running,
        Self::Unfinished,
        Self::Damaged,
        Self::Foreign,
        Self::Newer,
    ];

    /// For the last outcome in a record that nothing is writing.
    pub fn of(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Running => Self::Unfinished,
            Outcome::Completed => Self::Completed,
            Outcome::Canceled => Self::Canceled,
            Outcome::Failed => Self::Failed,
            Outcome::Refused => Self::Refused,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Canceled => "canceled",
            Self::Refused => "refused",
            Self::Running => "running",
            Self::Unfinished => "unfinished",
            Self::Damaged => "damaged",
            Self::Foreign => "foreign",
            Self::Newer => "newer",
        }
    }

    /// Whether it is a run that is over, in a bag that this gamma can read and add to.
    pub fn is_over(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Canceled | Self::Refused | Self::Unfinished)
    }

    /// The operator's mark decides. Without one, a canceled run has not succeeded: most are ended as they go wrong.
    pub fn succeeded(self, mark: Option<&Mark>) -> Option<bool> {
        match (mark, self) {
            (Some(mark), _) => Some(mark.succeeded),
            (None, Self::Completed) => Some(true),
            (None, Self::Failed | Self::Canceled | Self::Refused) => Some(false),
            (None, Self::Running | Self::Unfinished | Self::Damaged | Self::Foreign | Self::Newer) => None,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
