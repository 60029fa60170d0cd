//! The harness's two rulings of a tick: on the writer's claims, and on the reasoner's proposal.

use std::{mem, slice, sync::Arc};

use gamma_bank::{
    Bank,
    line::{Entry, Source},
};
use gamma_evidence::{Evidence, summary};
use gamma_tasks::{
    form::Watch,
    instruction::InstructionError,
    pack::Pack,
    planner::{Plan, Planner},
};
use gamma_world::window::Window;

use crate::{
    checking,
    claim::{Claims, Proposal},
    decision::{Decision, Deferral, HarnessState},
    facts::{self, Fact},
    hearing::Hearing,
    sayings, subgoal,
    switches::Switches,
    verdict::{Subject, Verdict, VerdictKind, Verdicts},
    witness::Witness,
};

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error(
        "the window was made with another pack ({theirs}) than this stage has ({ours}); give every node the same pack"
    )]
    OtherPack { theirs: String, ours: String },
    #[error(transparent)]
    Instruction(#[from] InstructionError),
}

/// A stage with another tick or other classes than the window's would go wrong with no sign of it.
pub fn check_pack(pack: &Pack, window: &Window) -> Result<(), WindowError> {
    if window.pack_digest == pack.digest() {
        return Ok(());
    }
    Err(WindowError::OtherPack { theirs: window.pack_digest.clone(), ours: pack.digest().into() })
}

/// The harness, for one window.
pub struct Harness<'a> {
    pack: Arc<Pack>,
    plan: &'a mut Plan,
    switches: Switches,
    window: &'a Window,
}

impl<'a> Harness<'a> {
    pub fn new(planner: &'a mut Planner, switches: Switches, window: &'a Window) -> Result<Self, WindowError> {
        let pack = Arc::clone(planner.pack());
        check_pack(&pack, window)?;
        Ok(Self { pack, plan: planner.plan(&window.instruction)?, switches, window })
    }

    /// Rules on the writer's claims, and on those deferred before. `bank` is the previous tick's.
    pub fn rule(&mut self, bank: &Bank, claims: &Claims, state: &mut HarnessState) -> Verdicts {
        let witness = Witness { pack: &self.pack, window: self.window, beliefs: bank.beliefs() };
        if let Some(attempt) = &mut state.attempt {
            *attempt = attempt.tried(&witness);
            attempt.count_failures(self.window);
            // A deferred claim does not count: a word that came too early must not stand once the hand has left.
            if self.switches.admit && claims.claims.iter().any(|claim| checking::completes(claim, attempt)) {
                attempt.take_the_models_word(self.window);
            }
        }

        let mut pending = mem::take(&mut state.deferred);
        let waiting = pending.len();
        for claim in &claims.claims {
            if !pending[..waiting].iter().any(|deferred| deferred.claim == *claim) {
                pending.push(Deferral { claim: claim.clone(), since_seq: self.window.tick.seq });
            }
        }
        let mut hearing = Hearing::new(&witness, self.switches, state.attempt.as_ref());
        for deferral in pending {
            if hearing.hear(&deferral) == VerdictKind::Defer {
                state.deferred.push(deferral);
            }
        }
        let mut verdicts = hearing.close();
        self.add_what_the_task_asks(bank, &mut verdicts);
        verdicts
    }

    /// The operator's words, and the lines that only some tasks need. Both rest on all the lines before them.
    fn add_what_the_task_asks(&mut self, bank: &Bank, verdicts: &mut Verdicts) {
        let window = self.window;
        if window.sayings().next().is_none() && self.plan.watch(bank.beliefs()) == Watch::default() {
            return;
        }
        let mut bank = bank.clone();
        bank.append(&window.tick, &verdicts.admitted);
        let mut write = |bank: &mut Bank, entry: Entry, evidence: Vec<Evidence>| {
            let reason = format!("raised by the harness: {}", summary(&evidence));
            let verdict = Verdict::new(VerdictKind::Admit, Subject::of(&entry.event), &entry.text, reason);
            verdicts.verdicts.push(Verdict { evidence, ..verdict });
            bank.append(&window.tick, slice::from_ref(&entry));
            verdicts.admitted.push(entry);
        };
        for words in window.sayings() {
            let heard = sayings::hear(&self.pack, self.plan, window, &bank, words);
            // A plan that has failed ends the episode on this tick.
            let Ok(heard) = heard else { continue };
            let evidence = Evidence::of("confirmed", Ok((window.tick.end, "the operator said so".into())));
            write(&mut bank, sayings::entry(&self.pack, window, heard), vec![evidence]);
        }
        let watch = self.plan.watch(bank.beliefs());
        let facts = facts::watched(&Witness { pack: &self.pack, window, beliefs: bank.beliefs() }, &watch);
        for Fact { event, happened, evidence } in facts {
            let Some(text) = self.pack.line(&event) else { continue };
            write(&mut bank, Entry { event, text, happened, source: Source::Harness }, evidence);
        }
    }

    /// Rules on the reasoner's proposal. `bank` is this tick's.
    pub fn decide(&mut self, bank: &Bank, proposal: &Proposal, state: HarnessState) -> Decision {
        let witness = Witness { pack: &self.pack, window: self.window, beliefs: bank.beliefs() };
        subgoal::decide(&witness, bank.new_lines(), self.switches, || self.plan.agenda(bank.beliefs()), proposal, state)
    }
}
