//! Something that the record alone shows.

use std::fmt;

use serde::Serialize;

use crate::timeline::When;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    Deferral,
    Correction,
    Stall,
    Gap,
    Setback,
    /// A tick ends at a time at which it cannot.
    Time,
}

impl fmt::Display for NoteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Deferral => "deferral",
            Self::Correction => "correction",
            Self::Stall => "stall",
            Self::Gap => "gap",
            Self::Setback => "setback",
            Self::Time => "time",
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Note {
    pub kind: NoteKind,
    #[serde(flatten)]
    pub when: When,
    /// How many in a row.
    pub ticks: u32,
    pub what: String,
}
