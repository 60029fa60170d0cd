//! The four verdicts, and the switches that take them away for an ablation.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    bank::Entry,
    evidence::Evidence,
    setup::{Setting, Setup},
    stamp::Stamp,
    window::Tick,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    Event,
    Progress,
    Grounding,
    /// Baton's three transitions, and the rest of a skill.
    Lookahead,
    Handoff,
    Invocation,
    Skill,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub kind: VerdictKind,
    pub subject: Subject,
    pub claim: String,
    pub correction: Option<String>,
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub episode: String,
    pub stamp: Stamp,
    pub plan_step: u32,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdicts {
    pub tick: Tick,
    pub verdicts: Vec<Verdict>,
    pub admitted: Vec<Entry>,
}

/// With DEFER, CORRECT or REJECT off, a claim that would get it passes as it came. With ADMIT off, no line of the
/// writer's passes, and the bank holds only what the harness raises.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Switches {
    pub admit: bool,
    pub defer: bool,
    pub correct: bool,
    pub reject: bool,
    /// Whether the harness writes what the writer has missed.
    pub raise: bool,
    /// Whether a doubt holds the arm until the operator answers. If not, the tracker's best guess is taken.
    pub ask: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self { admit: true, defer: true, correct: true, reject: true, raise: true, ask: true }
    }
}

impl Switches {
    const NAMES: [&str; 6] = ["admit", "defer", "correct", "reject", "raise", "ask"];

    /// As the harness's parameters of these names say.
    pub fn of(setup: &Setup) -> Self {
        let [admit, defer, correct, reject, raise, ask] =
            Self::NAMES.map(|name| setup.parameter(name) != Some("false"));
        Self { admit, defer, correct, reject, raise, ask }
    }

    pub fn settings(self) -> Vec<Setting> {
        let values = [self.admit, self.defer, self.correct, self.reject, self.raise, self.ask];
        Self::NAMES.iter().zip(values).map(|(name, is_on)| Setting::new(name, is_on)).collect()
    }

    /// The admission that stands in for a verdict that is switched off.
    pub(super) fn waive(&self, verdict: &Verdict) -> Option<Verdict> {
        let is_on = match verdict.kind {
            VerdictKind::Admit => true,
            VerdictKind::Defer => self.defer,
            VerdictKind::Correct => self.correct,
            VerdictKind::Reject => self.reject,
        };
        let reason = format!("unverified, as `{}` is switched off: {}", verdict.kind, verdict.reason);
        (!is_on).then(|| Verdict { kind: VerdictKind::Admit, correction: None, reason, ..verdict.clone() })
    }
}
