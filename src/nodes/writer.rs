//! `writer`: says what the window shows that the bank lacks, or nothing.

use anyhow::{Result, anyhow};
use gamma_memory::{
    agents::{RulesWriter, Writer},
    bank::Bank,
    harness::Decision,
    window::Window,
};
use gamma_pipeline::catalog;
use gamma_storage::topics;

use crate::{
    board::{Board, Mail},
    parameters::PACK,
    ros::{Delivery, Kind, Parameter, Start},
};

const WRITER: Parameter = Parameter {
    name: "writer",
    kind: Kind::OneOf(&["rules"]),
    default: "rules",
    description: "The back end. `rules` writes lines from tracks and predicates.",
};

pub const PARAMETERS: &[&Parameter] = &[&PACK, &WRITER];

pub async fn run(start: Start) -> Result<()> {
    let mut writer = RulesWriter(catalog::pack(start.parameters.text(&PACK))?.pack);
    let mut wiring = start.wire::<Mail>()?;
    wiring.hear_episodes()?.hear::<Window>()?.hear::<Bank>()?.hear::<Decision>()?;
    let claims_out = wiring.advertise(&topics::CLAIMS, Delivery::Ticks)?;

    let (mut node, mut board) = (wiring.start()?, Board::default());
    while board.wait(&mut node).await? {
        board.catch_up();
        if let (Some(window), Some(bank), Some(decision)) =
            (board.get(), board.previous_bank(), board.previous_decision())
        {
            let written = writer.write(window, bank, &decision.state).map_err(|error| anyhow!(error));
            if let Some(claims) = board.survive(&node, written)? {
                node.publish(&claims_out, &claims).await?;
                board.advance();
            }
        }
    }
    Ok(())
}
