//! What a window shows that the bank lacks. The harness holds every writer to this.

mod answers;
mod demonstration;
mod doubts;
mod fact;
mod goals;
mod reveals;
mod scene;
mod setbacks;
mod watched;

pub use demonstration::demonstration_evidence;
pub use fact::{Fact, ON_THE_MODELS_WORD};
use gamma_bank::event::Event;
use gamma_evidence::all_held_at;
pub use goals::{doubted, unconfirmed, unsettled};
pub use watched::watched;

use crate::{attempt::Attempt, witness::Witness};

/// In the order in which the bank must hold them. `attempt` has been tried on this window.
pub fn all(witness: &Witness, attempt: Option<&Attempt>) -> Vec<Fact> {
    let Witness { window, beliefs, .. } = witness;
    if beliefs.progress_at.is_none() {
        return vec![scene::whole(window, Event::InitialScene)];
    }
    let mut facts = demonstration::demonstrated(witness);
    facts.extend(window.tracks.iter().filter_map(|track| scene::moved(witness, track)));
    let reveals = reveals::contradictions(witness, attempt);
    let is_contradicted = reveals.retractions.iter().any(|fact| fact.event.is_setback());
    facts.extend(reveals.retractions);
    facts.extend(window.tracks.iter().filter_map(|track| scene::change_of_presence(witness, track)));
    facts.extend(window.tracks.iter().filter_map(|track| scene::empty(witness, track)));
    if window.tick.ends_a_demonstration() {
        facts.push(scene::whole(window, Event::ExecutionBegins));
    } else {
        facts.extend(scene::camera_moved(witness));
    }
    if let Some(attempt) = attempt.filter(|_| !is_contradicted) {
        let progress = completion(witness, attempt).or_else(|| setbacks::setback(witness, attempt));
        facts.extend(progress.or_else(|| goals::undone(witness, attempt.subgoal.step.as_ref())));
    } else if !is_contradicted {
        facts.extend(goals::undone(witness, None));
    }
    if reveals.doubts.is_empty() {
        facts.extend(window.tracks.iter().filter_map(|track| doubts::uncertain(witness, track)));
    }
    facts.extend(reveals.doubts);
    facts.extend(answers::answers(witness));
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
