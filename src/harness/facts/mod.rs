//! What a window shows that the bank lacks. The harness holds every writer to this.

mod demonstration;
mod doubts;
mod fact;
mod scene;
mod setbacks;

pub use demonstration::demonstration_evidence;
pub use fact::Fact;
use gamma_bank::event::Event;
use gamma_evidence::all_held_at;

use crate::{attempt::Attempt, witness::Witness};

/// In the order in which the bank must hold them. `attempt` has been tried on this window.
pub fn all(witness: &Witness, attempt: Option<&Attempt>) -> Vec<Fact> {
    let Witness { window, beliefs, .. } = witness;
    if beliefs.progress_at.is_none() {
        return vec![scene::whole(window, Event::InitialScene)];
    }
    let mut facts = demonstration::demonstrated(witness);
    facts.extend(window.tracks.iter().filter_map(|track| scene::moved(beliefs, track)));
    facts.extend(window.tracks.iter().filter_map(|track| scene::change_of_presence(witness, track)));
    if window.tick.ends_a_demonstration() {
        facts.push(scene::whole(window, Event::ExecutionBegins));
    }
    if let Some(attempt) = attempt {
        facts.extend(completion(witness, attempt));
        facts.extend(setbacks::setback(witness, attempt));
    }
    facts.extend(window.tracks.iter().filter_map(|track| doubts::uncertain(witness, track)));
    facts.extend(doubts::answers(witness));
    facts
}

/// A step that a prediction ends after this window is not completed yet.
fn completion(witness: &Witness, attempt: &Attempt) -> Option<Fact> {
    if attempt.ends_after(witness.window).is_some() {
        return None;
    }
    let event = Event::Completed { step: attempt.subgoal.step.clone()?, plan_step: Some(attempt.subgoal.plan_step) };
    Some(Fact { event, happened: all_held_at(&attempt.evidence)?, evidence: attempt.evidence.clone() })
}
