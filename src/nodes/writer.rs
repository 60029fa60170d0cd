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
    ros::{Delivery, Kind, Parameter, Start},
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
    wiring.hear_episodes()?.hear::<Window>()?.hear::<Bank>()?.hear::<Decision>()?;
    if writer.reads_frames() {
        wiring.hear::<Frames>()?;
    }
    let claims_out = wiring.advertise(&topics::CLAIMS, Delivery::Ticks)?;

    let (mut node, mut board) = (wiring.start()?, Board::default());
    while board.wait(&mut node).await? {
        board.catch_up();
        if let (Some(window), Some(bank), Some(decision)) =
            (board.get(), board.previous_bank(), board.previous_decision())
            && (board.get::<Frames>().is_some() || !writer.reads_frames())
        {
            board.get::<Frames>().into_iter().for_each(|frames| frames.show_to(&mut *writer));
            let written = writer.write(window, bank, &decision.state).map_err(|error| anyhow!(error));
            if let Some(claims) = board.survive(&node, written)? {
                node.publish(&claims_out, &claims).await?;
                board.advance();
            }
        }
    }
    Ok(())
}
