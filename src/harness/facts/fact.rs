//! An event that the evidence shows.

use gamma_bank::event::Event;
use gamma_evidence::{Evidence, is_the_operators_word};
use gamma_world::stamp::Stamp;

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
