//! `reasoner`: names the next subgoal from the instruction and the bank, with no pixels. A model also plans what the
//! grammar refuses.

use crate::{
    agent::{AgentParameters, Started},
    board::{Board, Mail},
    ros::{Delivery, Parameter, Start},
};
use anyhow::Result;
use gamma_back_ends::{AgentKind, BackEnds};
use gamma_bank::Bank;
use gamma_harness::agent::plan_for;
use gamma_storage::topics;
use gamma_tasks::spec::AgentRole;
use gamma_world::window::Window;
use r2r::{ServiceRequest, gamma_ros::srv::Say};

const REASONER: AgentParameters = AgentParameters::new(
    AgentRole::Reasoner,
    &AgentKind::names(AgentRole::Reasoner),
    "The back end. `plan` runs the pack's plan over the bank, and `qwen` and `openai` ask a model.",
    "reasoner_adapter",
);

pub const PARAMETERS: &[&Parameter] = &REASONER.all();
/// For the conductor alone. It answers a request with an instruction that the grammar reads.
pub const PLAN: &str = "gamma/reasoner/plan";

enum Event {
    Mail(Mail),
    Plan(ServiceRequest<Say::Service>),
}

impl From<Mail> for Event {
    fn from(mail: Mail) -> Self {
        Self::Mail(mail)
    }
}

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let Started { pack, back_end: mut reasoner, kind, mut wiring, mut asking } =
        REASONER.start(start, back_ends, BackEnds::reasoner)?;
    wiring.hear::<Bank>()?;
    // A model is shown no window. The windows only tell which detector runs, and how far behind the model is.
    let needs_windows = kind.is_a_model();
    if needs_windows {
        wiring.hear::<Window>()?;
    }
    wiring.serve(PLAN, |request| Some(Event::Plan(request)))?;
    let proposals = wiring.advertise(&topics::PROPOSAL, Delivery::Ticks)?;

    let mut node = wiring.start()?;
    let mut board = Board::default();
    while let Some(event) = node.next().await {
        match event {
            Event::Mail(mail) => board.take(mail, &node)?,
            Event::Plan(request) => {
                let response = match plan_for(&request.message.text, &pack, &mut *reasoner) {
                    Ok(Some(plan)) => Say::Response { success: true, message: plan, is_a_models_plan: true },
                    Ok(None) => Say::Response { message: "the reasoner has another pack".into(), ..Default::default() },
                    Err(why) => Say::Response { message: why.to_string(), ..Default::default() },
                };
                // A conductor that has gone needs no answer.
                let _ = request.respond(response);
            }
        }
        while let Some(bank) = board.get::<Bank>()
            && (!needs_windows || board.get::<Window>().is_some())
        {
            let proposed = asking.ask(&node, bank.tick(), board.is_behind(), || {
                board.get().map_or(Ok(()), |window| reasoner.accepts(window))?;
                reasoner.propose(&board.episode.instruction, bank)
            });
            let bank = bank.clone();
            if let Some(proposal) = board.survive(&node, proposed)? {
                node.publish(&proposals, &proposal).await?;
                if !board.is_behind() {
                    reasoner.read_ahead(&board.episode.instruction, &bank);
                }
                board.advance();
            }
        }
    }
    Ok(())
}
