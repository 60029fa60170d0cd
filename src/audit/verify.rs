//! The harness, run again on the recorded claims and proposals.

use std::fmt::Display;

use gamma_memory::{
    bank::{Bank, first_broken},
    episode::Directive,
    harness::{Decision, Harness, Switches},
    pack::Pack,
    tick::TickRecord,
    window::Window,
};

pub struct Verifier {
    switches: Switches,
    bank: Bank,
    decision: Decision,
}

impl Verifier {
    pub fn new(switches: Switches) -> Self {
        Self { switches, bank: Bank::default(), decision: Decision::default() }
    }

    /// Says how this tick's record differs from what its inputs give. Ticks come in order, and none after a difference.
    pub fn check(&mut self, pack: &Pack, window: &Window, recorded: &TickRecord) -> Result<(), String> {
        let TickRecord { claims, verdicts, bank, proposal, decision } = recorded;
        let ticks = [&claims.tick, &verdicts.tick, bank.tick(), &proposal.tick, &decision.tick];
        if ticks.iter().any(|tick| **tick != window.tick) || self.bank.before(&window.tick).is_none() {
            return Err("its messages are not all of this episode and tick".into());
        }
        let harness = Harness::new(pack, self.switches, window).map_err(|error| error.to_string())?;
        let mut state = self.decision.state_for(&window.tick);
        let ruled = harness.rule(&self.bank, claims, &mut state);
        same("verdict", &verdicts.verdicts, &ruled.verdicts, ToString::to_string)?;
        same("admitted line", &verdicts.admitted, &ruled.admitted, |entry| entry.text.clone())?;

        self.bank.append(&ruled);
        // The bank that is built here has a sound chain, so only one that differs needs its own checked.
        same("line", bank.lines(), self.bank.lines(), |line| line.entry.text.clone())
            .map_err(|why| first_broken(bank.lines()).map_or(why.clone(), |broken| format!("{broken}; {why}")))?;

        self.decision = harness.decide(&self.bank, proposal, state);
        same(
            "verdict on the subgoal",
            decision.verdict.as_slice(),
            self.decision.verdict.as_slice(),
            ToString::to_string,
        )?;
        same("decision", std::slice::from_ref(decision), std::slice::from_ref(&self.decision), |it| Directive::from(it))
    }
}

fn same<T: PartialEq, S: Display>(what: &str, recorded: &[T], due: &[T], show: impl Fn(&T) -> S) -> Result<(), String> {
    let Some(at) = (0..recorded.len().max(due.len())).find(|at| recorded.get(*at) != due.get(*at)) else {
        return Ok(());
    };
    let [theirs, ours] =
        [recorded, due].map(|side| side.get(at).map_or("none".into(), |it| format!("\"{}\"", show(it))));
    Err(if theirs == ours {
        format!("the {what} {ours} is recorded with other details than the harness gives")
    } else {
        format!("the record has the {what} {theirs} where the harness gives {ours}")
    })
}
