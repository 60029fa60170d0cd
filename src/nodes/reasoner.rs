//! `reasoner`: names the next subgoal from the instruction and the bank, with no pixels.

use anyhow::{Result, anyhow};
use gamma_memory::bank::Bank;
use gamma_pipeline::{
    back_ends::{self, BackEnds},
    catalog,
};
use gamma_storage::topics;

use crate::{
    board::{Board, Mail},
    models::{self, CONSTRAIN, CONTEXT, DEVICE, DRAFTS, PRECISION, QWEN_MODEL},
    parameters::PACK,
    ros::{Delivery, Kind, Parameter, Start, Stopwatch},
};

const REASONER: Parameter = Parameter {
    name: "reasoner",
    kind: Kind::OneOf(&back_ends::REASONERS),
    default: "plan",
    description: "The back end. `plan` runs the pack's plan over the bank, and `qwen` asks a model.",
};
const ADAPTER: Parameter = models::adapter("reasoner_adapter");

pub const PARAMETERS: &[&Parameter] =
    &[&PACK, &REASONER, &QWEN_MODEL, &ADAPTER, &DEVICE, &PRECISION, &CONTEXT, &CONSTRAIN, &DRAFTS];

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let (pack, agent) = (catalog::pack(start.parameters.text(&PACK))?, models::agent(&start.parameters, &ADAPTER));
    let mut reasoner = start.load(|| back_ends.reasoner(start.parameters.text(&REASONER), &pack, &agent))?;
    let mut wiring = start.wire::<Mail>()?;
    wiring.setup.models = back_ends.agent_models(wiring.parameters.text(&REASONER), &agent)?;
    wiring.hear_episodes()?.hear::<Bank>()?;
    let (proposals, stopwatch) = (wiring.advertise(&topics::PROPOSAL, Delivery::Ticks)?, Stopwatch::new(&mut wiring)?);

    let (mut node, mut board) = (wiring.start()?, Board::default());
    while board.wait(&mut node).await? {
        while let Some(bank) = board.get::<Bank>() {
            let proposed =
                stopwatch.time("reasoner", bank.tick(), || reasoner.propose(&board.episode.instruction, bank));
            let proposed = proposed.map_err(|error| anyhow!(error));
            if let Some(proposal) = board.survive(&node, proposed)? {
                node.publish(&proposals, &proposal).await?;
                board.advance();
            }
        }
    }
    Ok(())
}
