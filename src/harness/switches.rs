//! The switches that take parts of the harness away, for an ablation.

use crate::verdict::{Verdict, VerdictKind};

/// With `defer`, `correct` or `reject` off, a claim that would get that verdict passes as it came. With `admit` off, no
/// line of the writer's passes, and the bank holds only what the harness raises.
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
    /// Whether a claim can pass with no evidence.
    pub fn waives_any(self) -> bool {
        !(self.defer && self.correct && self.reject)
    }

    /// The admission that stands in for a verdict that is switched off.
    pub(crate) fn waive(self, verdict: &Verdict) -> Option<Verdict> {
        let is_on = match verdict.kind {
            VerdictKind::Admit => true,
            VerdictKind::Defer => self.defer,
            VerdictKind::Correct => self.correct,
            VerdictKind::Reject => self.reject,
        };
        if is_on {
            return None;
        }
        let reason = format!("unverified, as `{}` is switched off: {}", verdict.kind, verdict.reason);
        Some(Verdict { kind: VerdictKind::Admit, correction: None, reason, ..verdict.clone() })
    }
}
