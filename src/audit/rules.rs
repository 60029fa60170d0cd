//! The harness, run again on the recorded claims and proposals.

use std::{borrow::Cow, sync::Arc};

use gamma_bank::Bank;
use gamma_harness::{
    Harness, RULES_VERSION, WindowError,
    claim::{Claims, Proposal},
    decision::Decision,
    switches::Switches,
    tick::TickRecord,
};
use gamma_tasks::{pack::Pack, planner::Planner};
use gamma_world::window::Window;

/// What a record is held against.
pub trait Rules {
    /// A record that names this version must be just what these rules give.
    fn version(&self) -> &str;

    /// Ticks come in order. The bank is the rules' own, so it goes its own way after a difference.
    fn judge(&mut self, window: &Window, claims: &Claims, proposal: &Proposal) -> Result<TickRecord, WindowError>;
}

/// This gamma's.
pub struct TodaysRules {
    planner: Planner,
    switches: Switches,
    bank: Bank,
    decision: Decision,
}

impl TodaysRules {
    pub fn new(pack: Arc<Pack>, switches: Switches) -> Self {
        Self { planner: Planner::new(pack), switches, bank: Bank::default(), decision: Decision::default() }
    }
}

impl Rules for TodaysRules {
    fn version(&self) -> &str {
        RULES_VERSION
    }

    fn judge(&mut self, window: &Window, claims: &Claims, proposal: &Proposal) -> Result<TickRecord, WindowError> {
        // Whether the window names the recorded pack is a question of wholeness, and an older format names it otherwise.
        let mut window = Cow::Borrowed(window);
        if window.pack_digest != self.planner.pack().digest() {
            window.to_mut().pack_digest = self.planner.pack().digest().into();
        }
        let mut harness = Harness::new(&mut self.planner, self.switches, &window)?;
        let mut state = self.decision.state_for(&window.tick);
        let verdicts = harness.rule(&self.bank, claims, &mut state);
        self.bank.append(&window.tick, &verdicts.admitted);
        self.decision = harness.decide(&self.bank, proposal, state);
        Ok(TickRecord {
            claims: claims.clone(),
            verdicts,
            bank: self.bank.clone(),
            proposal: proposal.clone(),
            decision: self.decision.clone(),
        })
    }
}
