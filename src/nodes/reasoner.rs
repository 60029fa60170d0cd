//! `reasoner`: names the next subgoal from the instruction and the bank, with no pixels.

use anyhow::{Result, anyhow};
use gamma_memory::{
    agents::{PlanReasoner, Reasoner},
    bank::Bank,
    harness::Decision,
};
use gamma_pipeline::catalog;
use gamma_storage::topics;

use crate::{
    board::{Board, Mail},
    parameters::PACK,
    ros::{Delivery, Kind, Parameter, Start},
};

const REASONER: Parameter = Parameter {
    name: "reasoner",
    kind: Kind::OneOf(&["plan"]),
    default: "plan",
    description: "The back end. `plan` runs the pack's plan over the bank.",
};

pub const PARAMETERS: &[&Parameter] = &[&PACK, &REASONER];

pub async fn run(start: Start) -> Result<()> {
    let mut reasoner = PlanReasoner(catalog::pack(start.parameters.text(&PACK))?.pack);
    let mut wiring = start.wire::<Mail>()?;
    wiring.hear_episodes()?.hear::<Bank>()?.hear::<Decision>()?;
    let proposals = wiring.advertise(&topics::PROPOSAL, Delivery::Ticks)?;

    let (mut node, mut board) = (wiring.start()?, Board::default());
    while board.wait(&mut node).await? {
        board.catch_up();
        if let Some(bank) = board.get() {
            let proposed = reasoner.propose(&board.episode.instruction, bank).map_err(|error| anyhow!(error));
            if let Some(proposal) = board.survive(&node, proposed)? {
                node.publish(&proposals, &proposal).await?;
                board.advance();
            }
        }
    }
    Ok(())
}
