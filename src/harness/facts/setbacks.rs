//! Facts that undo progress: a grasp that took nothing, and an object that left the hand too soon.

use gamma_bank::{event::Event, step::Step};
use gamma_evidence::Grip;
use gamma_tasks::pack::Pack;
use gamma_world::{object::Object, window::Presence};

use super::fact::Fact;
use crate::{attempt::Attempt, witness::Witness};

/// After a release, the ticks that the step's other evidence has to come.
const SETTLING_TICKS: f64 = 3.0;

pub fn setback(witness: &Witness, attempt: &Attempt) -> Option<Fact> {
    if attempt.evidenced_seq.is_some() {
        return None;
    }
    dropped(witness, attempt).or_else(|| missed(witness, attempt))
}

fn missed(Witness { pack, window, beliefs }: &Witness, attempt: &Attempt) -> Option<Fact> {
    let track = window.track_of(taken_by(pack, attempt.subgoal.step.as_ref()?)?)?;
    let since = beliefs.progress_at.max(Some(attempt.began));
    let ended = window.grasps.iter().find(|grasp| grasp.slipped && Some(grasp.began) > since)?.ended?;
    let event = Event::Missed { object: track.at_rest(), plan_step: attempt.subgoal.plan_step };
    Some(Fact::seen(event, ended, "grasped", "the fingers closed on nothing"))
}

fn dropped(Witness { pack, window, beliefs }: &Witness, attempt: &Attempt) -> Option<Fact> {
    let mut since_last_release =
        beliefs.completed.iter().enumerate().rev().take_while(|(_, done)| !lets_go(pack, done));
    let (plan_step, taken) = since_last_release.find_map(|(at, done)| Some((at, taken_by(pack, done)?)))?;
    let track = window.track_of(taken)?;
    let grasp = window.grasps.iter().rfind(|grasp| grasp.track == Some(track.id))?;
    let ended = grasp.ended.filter(|ended| Some(*ended) > beliefs.progress_at)?;

    let has_settled = window.tick.end.seconds_since(ended) >= SETTLING_TICKS * pack.spec().tick.seconds;
    let lies_in_view = has_settled && track.presence == Presence::Seen && !track.moving;
    let detail = if grasp.slipped {
        "it slipped from the fingers"
    } else if lies_in_view && attempt.subgoal.step.as_ref().is_some_and(|step| lets_go(pack, step)) {
        "the hand let go of it, and it lies elsewhere than it should"
    } else {
        return None;
    };
    let event = Event::Dropped { object: track.at_rest(), plan_step: plan_step as u32 };
    Some(Fact::seen(event, ended, "released", detail))
}

/// The object that the step leaves in the hand.
fn taken_by<'s>(pack: &Pack, step: &'s Step) -> Option<&'s Object> {
    pack.predicates(step).iter().find_map(|predicate| match predicate.grip() {
        Grip::Takes { slot } | Grip::Lifts { slot, .. } => step.object(slot),
        Grip::Unchanged | Grip::LetsGo => None,
    })
}

fn lets_go(pack: &Pack, step: &Step) -> bool {
    pack.predicates(step).iter().any(|predicate| predicate.grip() == Grip::LetsGo)
}
