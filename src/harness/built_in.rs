//! The writer and the reasoner that need no model.

use std::sync::Arc;

use gamma_bank::Bank;
use gamma_tasks::{pack::Pack, planner::Planner};
use gamma_world::window::{Phase, Window};

use crate::{
    agent::{AgentError, Reasoner, Writer},
    claim::{Claim, Claims, Proposal},
    decision::HarnessState,
    facts::{self, Fact},
    harness::check_pack,
    subgoal::DEMONSTRATION_RUNS,
    witness::Witness,
};

/// Lines from tracks and predicates.
pub struct RulesWriter(pub Arc<Pack>);

impl RulesWriter {
    pub const NAME: &str = "rules";
}

impl Writer for RulesWriter {
    fn write(&mut self, window: &Window, bank: &Bank, state: &HarnessState) -> Result<Claims, AgentError> {
        let pack = &*self.0;
        check_pack(pack, window).map_err(AgentError::failed)?;
        let witness = Witness { pack, window, beliefs: bank.beliefs() };
        let attempt = state.attempt.as_ref().map(|attempt| attempt.tried(&witness));
        let facts = facts::all(&witness, attempt.as_ref()).into_iter().filter(Fact::is_for_writers);
        let claims = facts.filter_map(|fact| Some(Claim { text: pack.line(&fact.event)?, event: Some(fact.event) }));
        Ok(Claims {
            tick: window.tick.clone(),
            writer: Self::NAME.into(),
            raw_answer: String::new(),
            claims: claims.collect(),
        })
    }
}

/// The pack's plan over the bank.
pub struct PlanReasoner(Planner);

impl PlanReasoner {
    pub const NAME: &str = "plan";

    pub fn new(pack: Arc<Pack>) -> Self {
        Self(Planner::new(pack))
    }
}

impl Reasoner for PlanReasoner {
    fn propose(&mut self, instruction: &str, bank: &Bank) -> Result<Proposal, AgentError> {
        let due = match bank.tick().phase {
            Phase::Demonstration => Err(DEMONSTRATION_RUNS.into()),
            Phase::Execution => self.0.plan(instruction).map_err(AgentError::failed)?.agenda(bank.beliefs())?.due,
        };
        let proposal = Proposal { tick: bank.tick().clone(), reasoner: Self::NAME.into(), ..Proposal::default() };
        Ok(match due {
            Ok(subgoal) => Proposal { subgoal: Some(subgoal), ..proposal },
            Err(reason) => Proposal { reason, ..proposal },
        })
    }
}
