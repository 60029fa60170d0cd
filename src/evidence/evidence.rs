//! What a predicate has found: that it is true, that it is false, or that this is not known.

use gamma_world::stamp::Stamp;

/// The name of the evidence that a step has when the operator has said that it is done.
pub(crate) const OPERATORS_WORD: &str = "confirmed";
/// The name of the evidence that a model's word can make true.
pub const MODELS_WORD: &str = "judged";

/// One predicate, tried on a window.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    pub predicate: String,
    pub held_at: Option<Stamp>,
    /// For one that does not hold: whether that is for want of a measurement.
    pub is_unknown: bool,
    /// What was measured, for a person to read.
    pub detail: String,
}

impl Evidence {
    pub fn of(predicate: &str, finding: Finding) -> Self {
        let is_unknown = matches!(finding, Err(Unmet::Unknown(_)));
        let (held_at, detail) = match finding {
            Ok((stamp, detail)) => (Some(stamp), detail),
            Err(Unmet::False(detail) | Unmet::Unknown(detail)) => (None, detail),
        };
        Self { predicate: predicate.into(), held_at, is_unknown, detail }
    }

    pub fn is_false(&self) -> bool {
        self.held_at.is_none() && !self.is_unknown
    }
}

/// Why a predicate does not hold. Each has what was measured, or what is lacking.
#[derive(Clone, Debug, PartialEq)]
pub enum Unmet {
    False(String),
    /// It may be true, but what would show that is hidden or is not measured.
    Unknown(String),
}

/// When a predicate came true and what was measured, or else why it does not hold.
pub type Finding = Result<(Stamp, String), Unmet>;

/// When the last of them came true, if all hold.
pub fn all_held_at(evidence: &[Evidence]) -> Option<Stamp> {
    evidence.iter().map(|it| it.held_at).collect::<Option<Vec<_>>>()?.into_iter().max()
}

/// Whether a step that these complete rests on the operator's word, in whole or in part.
pub fn is_the_operators_word(evidence: &[Evidence]) -> bool {
    evidence.iter().any(|it| it.predicate == OPERATORS_WORD && it.held_at.is_some())
}

/// The same for a model's word.
pub fn is_a_models_word(evidence: &[Evidence]) -> bool {
    evidence.iter().any(|it| it.predicate == MODELS_WORD && it.held_at.is_some())
}

/// What a person wants to know: why they hold or, if some do not, why not.
pub fn summary(evidence: &[Evidence]) -> String {
    let all_hold = all_held_at(evidence).is_some();
    let telling = evidence.iter().filter(|it| all_hold || it.held_at.is_none());
    let say = |it: &Evidence| if it.is_unknown { format!("not known, as {}", it.detail) } else { it.detail.clone() };
    let mut details: Vec<String> = telling.map(say).collect();
    details.dedup();
    details.join("; ")
}

/// The first finding that holds, or else the last that does not. `None` if there is none at all.
pub fn first_holding(findings: impl Iterator<Item = Finding>) -> Option<Finding> {
    findings.reduce(Result::or)
}
