//! One tick, from a window to a decision. The live graph makes these same calls, one node each.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    agents::{AgentError, Claims, PlanReasoner, Proposal, Reasoner, RulesWriter, Writer},
    bank::Bank,
    harness::{Decision, Harness, HarnessState, Switches, Verdicts, WindowError},
    outage::{Answer, Outage},
    pack::Pack,
    window::{Tick, Window},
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
    /// The writer's and the reasoner's.
    outages: [Outage; 2],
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
            outages: Default::default(),
        }
    }

    /// The bank and the harness's state as this tick's writer finds them.
    pub fn before(&self, tick: &Tick) -> Result<(Bank, HarnessState), TickError> {
        let bank = self.bank.before(tick).ok_or(TickError::OutOfOrder(tick.seq))?;
        Ok((bank.into_owned(), self.decision.state_for(tick)))
    }

    pub fn tick(&mut self, window: &Window) -> Result<TickRecord, TickError> {
        let (mut bank, mut state) = self.before(&window.tick)?;
        let harness = Harness::new(&self.pack, self.switches, window)?;
        self.reasoner.accepts(window).map_err(TickError::Reasoner)?;

        let claims = self.writer.write(window, &bank, &state);
        let claims = borne(&mut self.outages[0], &window.tick, claims).map_err(TickError::Writer)?;
        let verdicts = harness.rule(&bank, &claims, &mut state);
        bank.append(&verdicts);
        let proposal = self.reasoner.propose(&window.instruction, &bank);
        let proposal = borne(&mut self.outages[1], &window.tick, proposal).map_err(TickError::Reasoner)?;
        let decision = harness.decide(&bank, &proposal, state);

        (self.bank, self.decision) = (bank.clone(), decision.clone());
        Ok(TickRecord { claims, verdicts, bank, proposal, decision })
    }
}

/// Only the live graph can hold an arm and wait, so here a lasting outage is a failure.
fn borne<A: Answer>(outage: &mut Outage, tick: &Tick, answer: Result<A, AgentError>) -> Result<A, AgentError> {
    let answer = outage.bear(tick, answer)?;
    outage.lasting().map_or(Ok(answer), |why| Err(why.into()))
}
