//! `reasoner`: names the next subgoal from the instruction and the bank, with no pixels.

use crate::{
    agent::{AgentParameters, Started},
    board::Board,
    ros::{Delivery, Parameter, Start},
};
use anyhow::Result;
use gamma_back_ends::{AgentKind, BackEnds};
use gamma_bank::Bank;
use gamma_storage::topics;
use gamma_tasks::spec::AgentRole;
use gamma_world::window::Window;

const REASONER: AgentParameters = AgentParameters::new(
    AgentRole::Reasoner,
    &AgentKind::names(AgentRole::Reasoner),
    "The back end. `plan` runs the pack's plan over the bank, and `qwen` and `openai` ask a model.",
    "reasoner_adapter",
);

pub const PARAMETERS: &[&Parameter] = &REASONER.all();

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let Started { back_end: mut reasoner, kind, mut wiring, mut asking } =
        REASONER.start(start, back_ends, BackEnds::reasoner)?;
    wiring.hear::<Bank>()?;
    // A model is shown no window. The windows only tell which detector runs, and how far behind the model is.
    let needs_windows = kind.is_a_model();
    if needs_windows {
        wiring.hear::<Window>()?;
    }
    let proposals = wiring.advertise(&topics::PROPOSAL, Delivery::Ticks)?;

    let mut node = wiring.start()?;
    let mut board = Board::default();
    while board.wait(&mut node).await? {
        while let Some(bank) = board.get::<Bank>()
            && (!needs_windows || board.get::<Window>().is_some())
        {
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
