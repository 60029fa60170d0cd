//! The writer and the reasoner, and their back ends that need no model.

use std::{error::Error, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    bank::Bank,
    beliefs::Beliefs,
    event::Event,
    harness::{HarnessState, Witness},
    pack::Pack,
    plan::agenda,
    stamp::Stamp,
    step::Subgoal,
    window::{Phase, Tick, Window},
};

/// It ends the episode, unless it is [`Unanswered`].
pub type AgentError = Box<dyn Error + Send + Sync>;

/// Why a model that may answer the next tick has not answered this one.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unanswered(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub text: String,
    /// `None` when the text is none of the pack's sentences.
    pub event: Option<Event>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Claims {
    pub tick: Tick,
    pub writer: String,
    pub raw_answer: String,
    pub claims: Vec<Claim>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub tick: Tick,
    pub reasoner: String,
    pub raw_answer: String,
    pub subgoal: Option<Subgoal>,
    /// Why there is no subgoal. With neither, the answer was none of the pack's sentences.
    pub reason: String,
}

/// Says what the window shows that the bank lacks.
pub trait Writer: Send {
    /// Whether [`Self::see`] must be given a window's new frames before it writes.
    fn reads_frames(&self) -> bool {
        false
    }

    fn see(&mut self, _stamp: Stamp, _png: &[u8]) {}

    /// `bank` and `state` are as the previous tick left them.
    fn write(&mut self, window: &Window, bank: &Bank, state: &HarnessState) -> Result<Claims, AgentError>;
}

/// Names the next subgoal, with no pixels.
pub trait Reasoner: Send {
    /// Refuses a window that was grounded otherwise than it was trained for.
    fn accepts(&self, _window: &Window) -> Result<(), AgentError> {
        Ok(())
    }

    fn propose(&mut self, instruction: &str, bank: &Bank) -> Result<Proposal, AgentError>;
}

/// Lines from tracks and predicates.
pub struct RulesWriter(pub Arc<Pack>);

impl Writer for RulesWriter {
    fn write(&mut self, window: &Window, bank: &Bank, state: &HarnessState) -> Result<Claims, AgentError> {
        let pack = &*self.0;
        pack.accepts(window)?;
        let witness = Witness { pack, window, beliefs: &Beliefs::of(bank) };
        let attempt = state.attempt.as_ref().map(|attempt| attempt.tried(&witness));
        let facts = witness.facts(attempt.as_ref()).into_iter().filter(|fact| fact.event.is_for_writers());
        let claims = facts.filter_map(|fact| Some(Claim { text: fact.event.text(pack)?, event: Some(fact.event) }));
        Ok(Claims {
            tick: window.tick.clone(),
            writer: "rules".into(),
            raw_answer: String::new(),
            claims: claims.collect(),
        })
    }
}

/// The pack's plan over the bank.
pub struct PlanReasoner(pub Arc<Pack>);

impl Reasoner for PlanReasoner {
    fn propose(&mut self, instruction: &str, bank: &Bank) -> Result<Proposal, AgentError> {
        let due = match bank.tick().phase {
            Phase::Demonstration => Err("the demonstration is still running".into()),
            Phase::Execution => agenda(&self.0, &self.0.task(instruction)?, &Beliefs::of(bank))?.due,
        };
        let reason = due.as_ref().err().cloned().unwrap_or_default();
        Ok(Proposal {
            tick: bank.tick().clone(),
            reasoner: "plan".into(),
            raw_answer: String::new(),
            subgoal: due.ok(),
            reason,
        })
    }
}
