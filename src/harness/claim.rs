//! What the agents say: a writer's claims, and a reasoner's proposal.

use gamma_bank::{event::Event, step::Subgoal};
use gamma_world::window::Tick;

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub text: String,
    /// `None` when the text is none of the pack's sentences.
    pub event: Option<Event>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claims {
    pub tick: Tick,
    pub writer: String,
    pub raw_answer: String,
    pub claims: Vec<Claim>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proposal {
    pub tick: Tick,
    pub reasoner: String,
    pub raw_answer: String,
    pub subgoal: Option<Subgoal>,
    /// Why there is no subgoal. With neither, the answer was none of the pack's sentences.
    pub reason: String,
}
