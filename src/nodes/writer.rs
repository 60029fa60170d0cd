//! `writer`: says what the window shows that the bank lacks, or nothing.

use crate::{
    agent::{AgentParameters, Started},
    board::{Board, Posted},
    ros::{Delivery, Parameter, Start},
};
use anyhow::Result;
use gamma_back_ends::{AgentKind, BackEnds};
use gamma_bank::Bank;
use gamma_harness::decision::Decision;
use gamma_storage::{
    messages::{Frames, OpenWindow},
    topics,
};
use gamma_tasks::spec::AgentRole;
use gamma_world::window::Window;

const WRITER: AgentParameters = AgentParameters::new(
    AgentRole::Writer,
    &AgentKind::names(AgentRole::Writer),
    "The back end. `rules` writes lines from tracks and predicates, and `qwen` and `openai` from the frames too.",
    "writer_adapter",
);

pub const PARAMETERS: &[&Parameter] = &WRITER.all();

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let Started { back_end: mut writer, mut wiring, mut asking, .. } =
        WRITER.start(start, back_ends, BackEnds::writer)?;
    wiring.hear_last_tick()?.hear::<Window>()?.hear::<Bank>()?.hear::<Decision>()?;
    if writer.reads_frames() {
        wiring.hear_frames()?;
    }
    if writer.reads_ahead() {
        wiring.subscribe(&topics::OPEN_WINDOW, Delivery::Newest, OpenWindow::into_mail)?;
    }
    let claims_out = wiring.advertise(&topics::CLAIMS, Delivery::Ticks)?;

    let mut node = wiring.start()?;
    let mut board = Board::default();
    let mut has_written = false;
    while board.wait(&mut node).await? {
        if let (Some(window), Some(bank), Some(decision)) =
            (board.get::<Window>(), board.previous_bank(), board.previous_decision())
            && (board.get::<Frames>().is_some() || !writer.reads_frames())
        {
            // A window starts with the last frame of the one before, which a respawned writer has not seen.
            if !has_written && let Some(unseen) = board.previous::<Frames>() {
                unseen.show_to(&mut *writer);
            }
            has_written = true;
            if let Some(frames) = board.get::<Frames>() {
                frames.show_to(&mut *writer);
            }
            let write = || writer.write(window, bank, &decision.state);
            let written = asking.ask(&node, &window.tick, board.is_behind(), write);
            if let Some(claims) = board.survive(&node, written)? {
                node.publish(&claims_out, &claims).await?;
                board.advance();
            }
        } else if let (Some(open), Some(bank), Some(decision)) =
            (board.get::<OpenWindow>(), board.previous_bank(), board.previous_decision())
        {
            writer.read_ahead(&open.window, &open.pngs(), bank, &decision.state);
            board.forget_the_open_window();
        }
    }
    Ok(())
}
