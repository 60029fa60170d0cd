//! An event that the evidence shows.

use gamma_bank::event::Event;
use gamma_evidence::Evidence;
use gamma_world::stamp::Stamp;

#[derive(Clone, Debug)]
pub struct Fact {
    pub event: Event,
    pub happened: Stamp,
    pub evidence: Vec<Evidence>,
}

impl Fact {
    /// For a fact that is read off the tracks. Its evidence is named after the predicate that is most like it.
    pub fn seen(event: Event, happened: Stamp, predicate: &str, detail: impl Into<String>) -> Self {
        let evidence = Evidence::of(predicate, Ok((happened, detail.into())));
        Self { event, happened, evidence: vec![evidence] }
    }
}
