//! `writer`: says what the window shows that the bank lacks, or nothing.

use anyhow::{Result, anyhow};
use gamma_memory::{bank::Bank, harness::Decision, window::Window};
use gamma_pipeline::{
    back_ends::{self, BackEnds},
    catalog,
};
use gamma_storage::{messages::Frames, topics};

use crate::{
    board::{Board, Mail},
    models::{self, CONSTRAIN, CONTEXT, DEVICE, DRAFTS, PRECISION, QWEN_MODEL},
    parameters::PACK,
    ros::{Delivery, Kind, Parameter, Start, Stopwatch},
};

const WRITER: Parameter = Parameter {
    name: "writer",
    kind: Kind::OneOf(&back_ends::WRITERS),
    default: "rules",
    description: "The back end. `rules` writes lines from tracks and predicates, and `qwen` from the frames too.",
};
const ADAPTER: Parameter = models::adapter("writer_adapter");

pub const PARAMETERS: &[&Parameter] =
    &[&PACK, &WRITER, &QWEN_MODEL, &ADAPTER, &DEVICE, &PRECISION, &CONTEXT, &CONSTRAIN, &DRAFTS];

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let (pack, agent) = (catalog::pack(start.parameters.text(&PACK))?, models::agent(&start.parameters, &ADAPTER));
    let mut writer = start.load(|| back_ends.writer(start.parameters.text(&WRITER), &pack, &agent))?;
    let mut wiring = start.wire::<Mail>()?;
    wiring.setup.models = back_ends.agent_models(wiring.parameters.text(&WRITER), &agent)?;
    wiring.hear_episodes()?.hear_last_tick()?.hear::<Window>()?.hear::<Bank>()?.hear::<Decision>()?;
    if writer.reads_frames() {
        wiring.hear::<Frames>()?;
    }
    let (claims_out, stopwatch) = (wiring.advertise(&topics::CLAIMS, Delivery::Ticks)?, Stopwatch::new(&mut wiring)?);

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
            let written = stopwatch.time("writer", &window.tick, || writer.write(window, bank, &decision.state));
            let written = written.map_err(|error| anyhow!(error));
            if let Some(claims) = board.survive(&node, written)? {
                node.publish(&claims_out, &claims).await?;
                board.advance();
            }
        }
    }
    Ok(())
}
