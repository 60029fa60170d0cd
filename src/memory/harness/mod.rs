//! Agents propose, evidence decides.

mod attempt;
mod doubts;
mod grounding;
mod hearing;
mod setbacks;
mod verdict;
mod witness;

pub use attempt::Attempt;
use hearing::Hearing;
use serde::{Deserialize, Serialize};
pub use verdict::{Gate, Subject, Switches, Verdict, VerdictKind, Verdicts};
pub use witness::{Fact, Witness};

use crate::{
    agents::{Claim, Claims, Proposal},
    bank::Bank,
    beliefs::Beliefs,
    doubt::Doubt,
    episode::Outcome,
    pack::{InstructionError, Pack, Task},
    step::{Subgoal, Switch},
    window::{Tick, Window},
};

/// Points this close say the same. Boxes of a still object jitter by about 2 px.
const SAME_POINT_PX: f32 = 3.0;
const UNREADABLE: &str = "it is none of the pack's sentences";

/// All that the harness carries from one tick to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HarnessState {
    pub deferred: Vec<Deferral>,
    pub attempt: Option<Attempt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deferral {
    pub claim: Claim,
    pub since_seq: u32,
}

/// The end of a tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub tick: Tick,
    pub verdict: Option<Verdict>,
    pub subgoal: Option<Subgoal>,
    pub remaining: Vec<Subgoal>,
    /// Why the arm must hold. Empty when it may act on the subgoal.
    pub hold: String,
    pub given_up: bool,
    pub state: HarnessState,
    /// What the operator must answer before the hold ends.
    pub doubt: Option<Doubt>,
    pub next: Option<Switch>,
}

impl Decision {
    /// How and why this ends the episode, if it does.
    pub fn ending(&self) -> Option<(Outcome, String)> {
        match &self.subgoal {
            Some(subgoal) if subgoal.step.is_none() => Some((Outcome::Completed, subgoal.text.clone())),
            _ => self.given_up.then(|| (Outcome::Failed, self.hold.clone())),
        }
    }

    /// The state that this hands to `tick`: none, unless `tick` is the next of the same episode.
    pub fn state_for(&self, tick: &Tick) -> HarnessState {
        if tick.follows(&self.tick) { self.state.clone() } else { HarnessState::default() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error(
        "the window was made with another pack ({theirs}) than this stage has ({ours}); give every node the same pack"
    )]
    OtherPack { theirs: String, ours: String },
    #[error(transparent)]
    Instruction(#[from] InstructionError),
}

/// The harness, for one window.
pub struct Harness<'a> {
    pack: &'a Pack,
    switches: Switches,
    window: &'a Window,
    task: Task,
}

impl<'a> Harness<'a> {
    pub fn new(pack: &'a Pack, switches: Switches, window: &'a Window) -> Result<Self, WindowError> {
        pack.accepts(window)?;
        Ok(Self { pack, switches, window, task: pack.task(&window.instruction)? })
    }

    /// Rules on the writer's claims, and on those deferred before. `bank` is the previous tick's.
    pub fn rule(&self, bank: &Bank, claims: &Claims, state: &mut HarnessState) -> Verdicts {
        let beliefs = Beliefs::of(bank);
        let witness = Witness { pack: self.pack, window: self.window, beliefs: &beliefs };
        state.attempt = state.attempt.as_ref().map(|attempt| attempt.tried(&witness));
        state.attempt.iter_mut().for_each(|attempt| attempt.count_failures(self.window));

        let mut pending = std::mem::take(&mut state.deferred);
        let waiting = pending.len();
        for claim in &claims.claims {
            if !pending[..waiting].iter().any(|deferred| deferred.claim == *claim) {
                pending.push(Deferral { claim: claim.clone(), since_seq: self.window.tick.seq });
            }
        }
        let mut hearing = Hearing::new(&witness, self.switches, state.attempt.as_ref());
        state.deferred = pending.into_iter().filter(|pending| hearing.hear(pending) == VerdictKind::Defer).collect();
        hearing.close()
    }

    /// Rules on the reasoner's proposal. `bank` is this tick's.
    pub fn decide(&self, bank: &Bank, proposal: &Proposal, state: HarnessState) -> Decision {
        let beliefs = Beliefs::of(bank);
        let witness = Witness { pack: self.pack, window: self.window, beliefs: &beliefs };
        grounding::decide(&witness, self.switches, &self.task, proposal, state)
    }
}
