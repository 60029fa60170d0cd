//! `harness`: admits, defers, corrects or rejects each claim and each proposed subgoal.

use anyhow::Result;
use gamma_memory::{
    agents::{Claims, Proposal},
    bank::Bank,
    harness::{Harness, HarnessState, Switches},
    window::Window,
};
use gamma_pipeline::catalog;
use gamma_storage::topics;

use crate::{
    board::{Board, Mail, Posted},
    parameters::PACK,
    ros::{Delivery, Parameter, Start, Stopwatch},
};

const ADMIT: Parameter =
    Parameter::flag("admit", true, "For ablations. When false, the bank holds only what the harness raises itself.");
const DEFER: Parameter =
    Parameter::flag("defer", true, "For ablations. When false, a claim that comes too early passes unverified.");
const CORRECT: Parameter =
    Parameter::flag("correct", true, "For ablations. When false, a claim with a wrong point passes as it came.");
const REJECT: Parameter =
    Parameter::flag("reject", true, "For ablations. When false, a claim with no evidence passes unverified.");
const RAISE: Parameter =
    Parameter::flag("raise", true, "For ablations. When false, what the writer misses is never written.");
const ASK: Parameter = Parameter::flag(
    "ask",
    true,
    "When an object's identity is lost, whether to hold and ask the operator. If false, the best guess is taken.",
);

pub const PARAMETERS: &[&Parameter] = &[&PACK, &ADMIT, &DEFER, &CORRECT, &REJECT, &RAISE, &ASK];

pub async fn run(start: Start) -> Result<()> {
    let pack = catalog::pack(start.parameters.text(&PACK))?.pack;
    let mut wiring = start.wire::<Mail>()?;
    let switches = Switches::of(&wiring.setup);
    if switches != (Switches { ask: switches.ask, ..Switches::default() }) {
        log::warn!("part of the harness is switched off ({switches:?}), so lines and subgoals may be unverified");
    }
    wiring.setup.pack = pack.files().into();
    wiring.hear_episodes()?.hear_last_tick()?.hear::<Window>()?.hear::<Claims>()?.hear::<Bank>()?.hear::<Proposal>()?;
    let verdicts_out = wiring.advertise(&topics::VERDICTS, Delivery::Ticks)?;
    let (decisions, stopwatch) = (wiring.advertise(&topics::DECISION, Delivery::Ticks)?, Stopwatch::new(&mut wiring)?);

    // The state between a tick's two rulings.
    let (mut node, mut board, mut ruled) = (wiring.start()?, Board::default(), None::<(_, HarnessState)>);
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
            && let (Some(claims), Some(bank), Some(decision)) =
                (board.get(), board.previous_bank(), board.previous_decision())
        {
            let mut state = decision.state_for(&window.tick);
            let verdicts = stopwatch.time("ruling", &window.tick, || harness.rule(bank, claims, &mut state));
            node.publish(&verdicts_out, &verdicts).await?;
            ruled = Some((window.tick.clone(), state));
        }
        if let (Some(bank), Some(proposal)) = (board.get(), board.get())
            && let Some((_, state)) = ruled.take_if(|(tick, _)| *tick == window.tick)
        {
            let decision = stopwatch.time("deciding", &window.tick, || harness.decide(bank, proposal, state));
            node.publish(&decisions, &decision).await?;
            board.post(decision.into_mail());
            board.advance();
        }
    }
    Ok(())
}
