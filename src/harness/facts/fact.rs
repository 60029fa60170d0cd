//! An event that the evidence shows.

use gamma_bank::{event::Event, line::Source};
use gamma_evidence::{Evidence, is_a_models_word, is_the_operators_word};
use gamma_world::stamp::Stamp;

/// These end the line of a step that no measurement has completed.
pub const ON_THE_MODELS_WORD: &str = " (on the model's word)";
const ON_THE_OPERATORS_WORD: &str = " (on the operator's word)";

#[derive(Clone, Debug)]
pub struct Fact {
    pub event: Event,
    pub happened: Stamp,
    pub evidence: Vec<Evidence>,
}

impl Fact {
    pub fn is_the_operators_word(&self) -> bool {
        matches!(self.event, Event::Answered { .. })
            || is_the_operators_word(&self.evidence) && self.event.is_progress()
    }

    /// Its line's source, and what ends that line. Whose word it rests on goes by its evidence alone, and by no text.
    pub fn source(&self, is_claimed: bool) -> (Source, &'static str) {
        if self.is_the_operators_word() {
            (Source::Operator, if self.event.is_progress() { ON_THE_OPERATORS_WORD } else { "" })
        } else if is_a_models_word(&self.evidence) {
            (Source::Model, ON_THE_MODELS_WORD)
        } else {
            (if is_claimed { Source::Writer } else { Source::Harness }, "")
        }
    }

    /// Whether a writer may claim it. The harness writes the others at once.
    pub fn is_for_writers(&self) -> bool {
        self.event.is_for_writers() && !self.is_the_operators_word()
    }

    /// For a fact that is read off the tracks. Its evidence is named after the predicate that is most like it.
    pub fn seen(event: Event, happened: Stamp, predicate: &str, detail: impl Into<String>) -> Self {
        let evidence = Evidence::of(predicate, Ok((happened, detail.into())));
        Self { event, happened, evidence: vec![evidence] }
    }
}
