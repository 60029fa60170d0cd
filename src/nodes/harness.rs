//! `harness`: admits, defers, corrects or rejects each claim and each proposed subgoal.

use anyhow::Result;
use gamma_bank::Bank;
use gamma_harness::{
    Harness,
    claim::{Claims, Proposal},
    decision::HarnessState,
    switches::Switches,
};
use gamma_storage::topics;
use gamma_tasks::planner::Planner;
use gamma_world::window::Window;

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
    let pack = gamma_catalog::pack(start.parameters.text(&PACK))?.pack;
    let mut wiring = start.wire::<Mail>()?;
    let flag = |parameter| wiring.parameters.flag(parameter);
    let switches = Switches {
        admit: flag(&ADMIT),
        defer: flag(&DEFER),
        correct: flag(&CORRECT),
        reject: flag(&REJECT),
        raise: flag(&RAISE),
        ask: flag(&ASK),
    };
    if switches != (Switches { ask: switches.ask, ..Switches::default() }) {
        log::warn!("part of the harness is switched off ({switches:?}), so lines and subgoals may be unverified");
    }
    wiring.setup = wiring.setup.clone().of_harness(&pack);
    wiring.hear_episodes()?.hear_last_tick()?.hear::<Window>()?.hear::<Claims>()?.hear::<Bank>()?.hear::<Proposal>()?;
    let verdicts_out = wiring.advertise(&topics::VERDICTS, Delivery::Ticks)?;
    let decisions = wiring.advertise(&topics::DECISION, Delivery::Ticks)?;
    let stopwatch = Stopwatch::new(&mut wiring)?;

    let mut node = wiring.start()?;
    let mut board = Board::default();
    let mut planner = Planner::new(pack);
    // The state between a tick's two rulings.
    let mut ruled: Option<(_, HarnessState)> = None;
    while board.wait(&mut node).await? {
        let Some(window) = board.get::<Window>() else { continue };
        let mut harness = match Harness::new(&mut planner, switches, window) {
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
