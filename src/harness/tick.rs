//! One tick, from a window to a decision. The live graph makes these same calls, one node each.

use std::sync::Arc;

use gamma_bank::Bank;
use gamma_tasks::{pack::Pack, planner::Planner};
use gamma_world::window::{Tick, Window};

use crate::{
    agent::{AgentError, Reasoner, Writer},
    built_in::{PlanReasoner, RulesWriter},
    claim::{Claims, Proposal},
    decision::{Decision, HarnessState},
    harness::{Harness, WindowError},
    outage::{Answer, Outage},
    switches::Switches,
    verdict::Verdicts,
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
#[derive(Clone, Debug, PartialEq)]
pub struct TickRecord {
    pub claims: Claims,
    pub verdicts: Verdicts,
    pub bank: Bank,
    pub proposal: Proposal,
    pub decision: Decision,
}

/// The memory stage in one process, from the window on.
pub struct Memory {
    pub switches: Switches,
    pub writer: Box<dyn Writer>,
    pub reasoner: Box<dyn Reasoner>,
    planner: Planner,
    bank: Bank,
    decision: Decision,
    writers_outage: Outage,
    reasoners_outage: Outage,
}

impl Memory {
    /// With the `rules` writer, the `plan` reasoner and the whole harness.
    pub fn new(pack: Arc<Pack>) -> Self {
        Self {
            switches: Switches::default(),
            writer: Box::new(RulesWriter(Arc::clone(&pack))),
            reasoner: Box::new(PlanReasoner::new(Arc::clone(&pack))),
            planner: Planner::new(pack),
            bank: Bank::default(),
            decision: Decision::default(),
            writers_outage: Outage::default(),
            reasoners_outage: Outage::default(),
        }
    }

    /// The bank and the harness's state as this tick's writer finds them.
    pub fn before(&self, tick: &Tick) -> Result<(Bank, HarnessState), TickError> {
        let bank = self.bank.before(tick).ok_or(TickError::OutOfOrder(tick.seq))?;
        Ok((bank, self.decision.state_for(tick)))
    }

    pub fn tick(&mut self, window: &Window) -> Result<TickRecord, TickError> {
        let (mut bank, mut state) = self.before(&window.tick)?;
        let mut harness = Harness::new(&mut self.planner, self.switches, window)?;
        self.reasoner.accepts(window).map_err(TickError::Reasoner)?;

        let claims = self.writer.write(window, &bank, &state);
        let claims = tolerated(&mut self.writers_outage, &window.tick, claims).map_err(TickError::Writer)?;
        let verdicts = harness.rule(&bank, &claims, &mut state);
        bank.append(&window.tick, &verdicts.admitted);
        let proposal = self.reasoner.propose(&window.instruction, &bank);
        let proposal = tolerated(&mut self.reasoners_outage, &window.tick, proposal).map_err(TickError::Reasoner)?;
        let decision = harness.decide(&bank, &proposal, state);

        self.bank = bank.clone();
        self.decision = decision.clone();
        Ok(TickRecord { claims, verdicts, bank, proposal, decision })
    }
}

/// Only the live graph can hold an arm and wait, so here a lasting outage is a failure.
fn tolerated<A: Answer>(outage: &mut Outage, tick: &Tick, answer: Result<A, AgentError>) -> Result<A, AgentError> {
    let answer = outage.tolerate(tick, answer)?;
    match outage.lasting() {
        Some(why) => Err(AgentError::failed(why)),
        None => Ok(answer),
    }
}
