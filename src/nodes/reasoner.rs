//! `reasoner`: names the next subgoal from the instruction and the bank, with no pixels.

use anyhow::Result;
use gamma_memory::{bank::Bank, window::Window};
use gamma_pipeline::{
    back_ends::{self, BackEnds},
    catalog,
};
use gamma_storage::topics;

use crate::{
    asking::Asking,
    board::{Board, Mail},
    models,
    parameters::PACK,
    ros::{Delivery, Kind, Parameter, Start},
};

const REASONER: Parameter = Parameter {
    name: "reasoner",
    kind: Kind::OneOf(&back_ends::REASONERS),
    default: "plan",
    description: "The back end. `plan` runs the pack's plan over the bank, and `qwen` and `openai` ask a model.",
};
const ADAPTER: Parameter = models::adapter("reasoner_adapter");

pub const PARAMETERS: &[&Parameter] = &models::agent_parameters(&REASONER, &ADAPTER);

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let (pack, agent) = (catalog::pack(start.parameters.text(&PACK))?, models::agent(&start.parameters, &ADAPTER));
    let back_end = start.parameters.text(&REASONER).to_owned();
    let mut reasoner = start.load(|| back_ends.reasoner(&back_end, &pack, &agent))?;
    let mut wiring = start.wire::<Mail>()?;
    wiring.setup.models = back_ends.agent_models(&back_end, &agent)?;
    wiring.hear_episodes()?.hear::<Bank>()?;
    // A model is shown no window. They tell which detector runs, and how far behind it is.
    let needs_windows = back_ends::is_a_model(&back_end);
    if needs_windows {
        wiring.hear::<Window>()?;
    }
    let proposals = wiring.advertise(&topics::PROPOSAL, Delivery::Ticks)?;
    let mut asking = Asking::new(&mut wiring, "reasoner", &back_end, &pack.pack)?;

    let (mut node, mut board) = (wiring.start()?, Board::default());
    while board.wait(&mut node).await? {
        while let Some(bank) = board.get::<Bank>().filter(|_| !needs_windows || board.get::<Window>().is_some()) {
            let proposed = asking.ask(&node, bank.tick(), board.is_behind(), || {
                board.get().map_or(Ok(()), |window| reasoner.accepts(window))?;
                reasoner.propose(&board.episode.instruction, bank)
            });
            if let Some(proposal) = board.survive(&node, proposed)? {
                node.publish(&proposals, &proposal).await?;
                board.advance();
            }
        }
    }
    Ok(())
}
