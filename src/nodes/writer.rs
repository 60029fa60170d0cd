//! `writer`: says what the window shows that the bank lacks, or nothing.

use anyhow::Result;
use gamma_memory::{bank::Bank, harness::Decision, window::Window};
use gamma_pipeline::{
    back_ends::{self, BackEnds},
    catalog,
};
use gamma_storage::{messages::Frames, topics};

use crate::{
    asking::Asking,
    board::{Board, Mail},
    models,
    parameters::PACK,
    ros::{Delivery, Kind, Parameter, Start},
};

const WRITER: Parameter = Parameter {
    name: "writer",
    kind: Kind::OneOf(&back_ends::WRITERS),
    default: "rules",
    description: "The back end. `rules` writes lines from tracks and predicates, and `qwen` and `openai` from the frames too.",
};
const ADAPTER: Parameter = models::adapter("writer_adapter");

pub const PARAMETERS: &[&Parameter] = &models::agent_parameters(&WRITER, &ADAPTER);

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let (pack, agent) = (catalog::pack(start.parameters.text(&PACK))?, models::agent(&start.parameters, &ADAPTER));
    let back_end = start.parameters.text(&WRITER).to_owned();
    let mut writer = start.load(|| back_ends.writer(&back_end, &pack, &agent))?;
    let mut wiring = start.wire::<Mail>()?;
    wiring.setup.models = back_ends.agent_models(&back_end, &agent)?;
    wiring.hear_episodes()?.hear_last_tick()?.hear::<Window>()?.hear::<Bank>()?.hear::<Decision>()?;
    if writer.reads_frames() {
        wiring.hear::<Frames>()?;
    }
    let claims_out = wiring.advertise(&topics::CLAIMS, Delivery::Ticks)?;
    let mut asking = Asking::new(&mut wiring, "writer", &back_end, &pack.pack)?;

    let (mut node, mut board, mut has_written) = (wiring.start()?, Board::default(), false);
    while board.wait(&mut node).await? {
        if let (Some(window), Some(bank), Some(decision)) =
            (board.get::<Window>(), board.previous_bank(), board.previous_decision())
            && (board.get::<Frames>().is_some() || !writer.reads_frames())
        {
            // A window starts with the last frame of the one before, which a respawned writer has not seen.
            let unseen = board.previous::<Frames>().filter(|_| !has_written);
            has_written = true;
            unseen.into_iter().chain(board.get()).for_each(|frames| frames.show_to(&mut *writer));
            let write = || writer.write(window, bank, &decision.state);
            let written = asking.ask(&node, &window.tick, board.is_behind(), write);
            if let Some(claims) = board.survive(&node, written)? {
                node.publish(&claims_out, &claims).await?;
                board.advance();
            }
        }
    }
    Ok(())
}
