//! The four verdicts.

use gamma_bank::{event::Event, line::Entry};
use gamma_evidence::Evidence;
use gamma_world::{stamp::Stamp, window::Tick};
use std::fmt;

/// Points this close say the same. Boxes of a still object jitter by about 2 px.
pub(crate) const SAME_POINT_PX: f32 = 3.0;
pub(crate) const UNREADABLE: &str = "it is none of the pack's sentences";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerdictKind {
    /// The evidence shows it.
    Admit,
    /// The evidence may yet come.
    Defer,
    /// The evidence shows something like it, which stands in its place.
    Correct,
    Reject,
}

impl fmt::Display for VerdictKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Admit => "admit",
            Self::Defer => "defer",
            Self::Correct => "correct",
            Self::Reject => "reject",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Event,
    Progress,
    Grounding,
    /// This and those below are Baton's: its three transitions, and the rest of a skill.
    Lookahead,
    Handoff,
    Invocation,
    Skill,
}

impl Subject {
    /// Of a verdict on a line about this event.
    pub fn of(event: &Event) -> Self {
        if matches!(event, Event::Completed { .. }) { Self::Progress } else { Self::Event }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub kind: VerdictKind,
    pub subject: Subject,
    pub claim: String,
    pub correction: Option<String>,
    /// The explanation, for a person to read.
    pub reason: String,
    pub evidence: Vec<Evidence>,
}

impl Verdict {
    pub fn new(kind: VerdictKind, subject: Subject, claim: &str, reason: impl Into<String>) -> Self {
        Self { kind, subject, claim: claim.into(), correction: None, reason: reason.into(), evidence: vec![] }
    }

    /// The correction, unless it only moves a point that the sentence does not spell out.
    pub fn rewording(&self) -> Option<&String> {
        self.correction.as_ref().filter(|it| **it != self.claim)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}  {}", self.kind, self.claim)?;
        if let Some(correction) = self.rewording() {
            write!(f, "  ->  {correction}")?;
        }
        write!(f, "  ({})", self.reason)
    }
}

/// One of Baton's checks.
#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    pub episode: String,
    pub stamp: Stamp,
    pub plan_step: u32,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdicts {
    pub tick: Tick,
    pub verdicts: Vec<Verdict>,
    pub admitted: Vec<Entry>,
}
