//! One tick, from a window to a decision. The live graph makes these same calls, one node each.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    agents::{AgentError, Claims, PlanReasoner, Proposal, Reasoner, RulesWriter, Writer},
    bank::Bank,
    harness::{Decision, Harness, Switches, Verdicts, WindowError},
    pack::Pack,
    window::Window,
};

#[derive(Debug, thiserror::Error)]
pub enum TickError {
    #[error(transparent)]
    Window(#[from] WindowError),
    #[error("the writer failed: {0}")]
    Writer(AgentError),
    #[error("the reasoner failed: {0}")]
    Reasoner(AgentError),
    #[error("window {0} does not follow the last one, and a skipped window would be a lost memory")]
    OutOfOrder(u32),
}

/// Every stage's message for one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TickRecord {
    pub claims: Claims,
    pub verdicts: Verdicts,
    pub bank: Bank,
    pub proposal: Proposal,
    pub decision: Decision,
}

pub struct Memory {
    pack: Arc<Pack>,
    pub switches: Switches,
    pub writer: Box<dyn Writer>,
    pub reasoner: Box<dyn Reasoner>,
    bank: Bank,
    decision: Decision,
}

impl Memory {
    /// With the `rules` writer, the `plan` reasoner and the whole harness.
    pub fn new(pack: Arc<Pack>) -> Self {
        Self {
            switches: Switches::default(),
            writer: Box::new(RulesWriter(Arc::clone(&pack))),
            reasoner: Box::new(PlanReasoner(Arc::clone(&pack))),
            pack,
            bank: Bank::default(),
            decision: Decision::default(),
        }
    }

    pub fn tick(&mut self, window: &Window) -> Result<TickRecord, TickError> {
        let mut bank = self.bank.before(&window.tick).ok_or(TickError::OutOfOrder(window.tick.seq))?.into_owned();
        let mut state = self.decision.state_for(&window.tick);
        let harness = Harness::new(&self.pack, self.switches, window)?;

        let claims = self.writer.write(window, &bank, &state).map_err(TickError::Writer)?;
        let verdicts = harness.rule(&bank, &claims, &mut state);
        bank.append(&verdicts);
        let proposal = self.reasoner.propose(&window.instruction, &bank).map_err(TickError::Reasoner)?;
        let decision = harness.decide(&bank, &proposal, state);

        (self.bank, self.decision) = (bank.clone(), decision.clone());
        Ok(TickRecord { claims, verdicts, bank, proposal, decision })
    }
}
