//! `harness`: admits, defers, corrects or rejects each claim and each proposed subgoal.

use anyhow::Result;
use gamma_memory::{
    agents::{Claims, Proposal},
    bank::Bank,
    harness::{Decision, Harness, HarnessState, Switches},
    window::Window,
};
use gamma_pipeline::catalog;
use gamma_storage::topics;

use crate::{
    board::{Board, Mail},
    parameters::PACK,
    ros::{Delivery, Kind, Parameter, Start},
};

const fn switch(name: &'static str, description: &'static str) -> Parameter {
    Parameter { name, kind: Kind::Flag, default: "true", description }
}

const ADMIT: Parameter =
    switch("admit", "For ablations. When false, the bank holds only what the harness raises itself.");
const DEFER: Parameter = switch("defer", "For ablations. When false, a claim that comes too early passes unverified.");
const CORRECT: Parameter =
    switch("correct", "For ablations. When false, a claim with a wrong point passes as it came.");
const REJECT: Parameter = switch("reject", "For ablations. When false, a claim with no evidence passes unverified.");
const RAISE: Parameter = switch("raise", "For ablations. When false, what the writer misses is never written.");
const ASK: Parameter = switch(
    "ask",
    "When an object's identity is lost, whether to hold and ask the operator. If false, the best guess is taken.",
);

pub const PARAMETERS: &[&Parameter] = &[&PACK, &ADMIT, &DEFER, &CORRECT, &REJECT, &RAISE, &ASK];

pub async fn run(start: Start) -> Result<()> {
    let pack = catalog::pack(start.parameters.text(&PACK))?.pack;
    let [admit, defer, correct, reject, raise] =
        [ADMIT, DEFER, CORRECT, REJECT, RAISE].map(|it| start.parameters.flag(&it));
    let switches = Switches { admit, defer, correct, reject, raise, ask: start.parameters.flag(&ASK) };
    if switches != (Switches { ask: switches.ask, ..Switches::default() }) {
        log::warn!("part of the harness is switched off ({switches:?}), so lines and subgoals may be unverified");
    }
    let mut wiring = start.wire::<Mail>()?;
    wiring.hear_episodes()?.hear::<Window>()?.hear::<Claims>()?.hear::<Bank>()?.hear::<Proposal>()?;
    let verdicts_out = wiring.advertise(&topics::VERDICTS, Delivery::Ticks)?;
    let decisions = wiring.advertise(&topics::DECISION, Delivery::Ticks)?;

    let (mut node, mut board) = (wiring.start()?, Board::default());
    // The last decision, and the state between this tick's two rulings.
    let (mut decision, mut ruled) = (Decision::default(), None::<(_, HarnessState)>);
    while board.wait(&mut node).await? {
        let Some(window) = board.get::<Window>() else { continue };
        let harness = match Harness::new(&pack, switches, window) {
            Ok(harness) => harness,
            refused => {
                let refused = refused.map(drop);
                board.survive(&node, refused)?;
                continue;
            }
        };
        if ruled.as_ref().is_none_or(|(tick, _)| *tick != window.tick)
            && let (Some(claims), Some(bank)) = (board.get(), board.previous_bank())
        {
            let mut state = decision.state_for(&window.tick);
            node.publish(&verdicts_out, &harness.rule(bank, claims, &mut state)).await?;
            ruled = Some((window.tick.clone(), state));
        }
        if let (Some(bank), Some(proposal)) = (board.get(), board.get())
            && let Some((_, state)) = ruled.take_if(|(tick, _)| *tick == window.tick)
        {
            decision = harness.decide(bank, proposal, state);
            node.publish(&decisions, &decision).await?;
            board.advance();
        }
    }
    Ok(())
}
