//! What a predicate has found.

use gamma_world::stamp::Stamp;

/// One predicate, tried on a window.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    pub predicate: String,
    pub held_at: Option<Stamp>,
    /// What was measured, for a person to read.
    pub detail: String,
}

/// When a predicate came true and what was measured, or else why it does not hold.
pub type Finding = Result<(Stamp, String), String>;

/// When the last of them came true, if all hold.
pub fn all_held_at(evidence: &[Evidence]) -> Option<Stamp> {
    evidence.iter().map(|it| it.held_at).collect::<Option<Vec<_>>>()?.into_iter().max()
}

/// What a person wants to know: why they hold or, if some do not, why not.
pub fn summary(evidence: &[Evidence]) -> String {
    let all_hold = all_held_at(evidence).is_some();
    let telling = evidence.iter().filter(|it| all_hold || it.held_at.is_none());
    let mut details: Vec<&str> = telling.map(|it| it.detail.as_str()).collect();
    details.dedup();
    details.join("; ")
}

/// The first finding that holds, or else the last that does not. `None` if there is none at all.
pub fn first_holding(findings: impl Iterator<Item = Finding>) -> Option<Finding> {
    findings.reduce(Result::or)
}
