//! Facts that undo progress: a grasp that took nothing or the wrong object, and an object that left the hand too soon.

use gamma_bank::{event::Event, step::Value};
use gamma_evidence::{Evidence, Grip, shows_a_lift};
use gamma_world::window::{Grasp, Presence, Sense, Track};

use super::fact::Fact;
use crate::{
    attempt::Attempt,
    witness::{Witness, lets_go, taken_by},
};

/// After a release, the ticks that the step's other evidence has to come.
const SETTLING_TICKS: f64 = 3.0;
/// In sizes: fingers that close this far from the step's object cannot have taken it.
const CLEARLY_ELSEWHERE: f32 = 2.5;

pub fn setback(witness: &Witness, attempt: &Attempt) -> Option<Fact> {
    if attempt.evidenced_seq.is_some() {
        return None;
    }
    dropped(witness, attempt).or_else(|| took_another(witness, attempt)).or_else(|| missed(witness, attempt))
}

fn took_another(Witness { pack, window, beliefs }: &Witness, attempt: &Attempt) -> Option<Fact> {
    let step = attempt.subgoal.step.as_ref()?;
    let wanted = window.track_of(taken_by(pack, step)?)?;
    let radius = pack.predicates(step).iter().find_map(|predicate| match predicate.grip() {
        Grip::Lifts { radius, .. } => radius,
        _ => None,
    });
    let will_do = |it: &Track| {
        let is_named = |value: &Value| matches!(value, Value::Object(object) if object.track == it.id);
        let is_near = it.class == wanted.class && radius.is_some_and(|radius| it.rest.distance(wanted.rest) <= radius);
        it.id == wanted.id || is_near || attempt.stand_ins.iter().any(|stand_in| is_named(&stand_in.value))
    };
    let new = window.grasps.iter().filter(|grasp| !grasp.slipped && Some(grasp.began) > beliefs.progress_at);
    let taken: Vec<(&Grasp, &Track)> = new.filter_map(|grasp| Some((grasp, window.track(grasp.track?)?))).collect();
    if taken.iter().any(|(grasp, track)| will_do(track) && grasp.ended.is_none()) {
        return None;
    }
    let is_certain = |grasp: &Grasp, track: &Track| match grasp.sensed_by {
        Sense::Robot => {
            track.moving && track.presence == Presence::Seen
                || track.rest.distance(wanted.rest) > CLEARLY_ELSEWHERE * track.size.max(wanted.size)
        }
        Sense::Pixels => shows_a_lift(grasp, track).0,
    };
    let (_, other) = taken.into_iter().find(|(grasp, track)| !will_do(track) && is_certain(grasp, track))?;
    let event = Event::TookAnother { object: other.at_rest(), plan_step: attempt.subgoal.plan_step };
    Some(Fact::seen(event, window.tick.end, "grasped", format!("the step is about the {}", wanted.at_rest())))
}

fn missed(Witness { pack, window, beliefs }: &Witness, attempt: &Attempt) -> Option<Fact> {
    let cited = taken_by(pack, attempt.subgoal.step.as_ref()?)?;
    let track = window.track_of(cited)?;
    let since = beliefs.progress_at.max(Some(attempt.began));
    let ended = window.grasps.iter().find(|grasp| grasp.slipped && Some(grasp.began) > since)?.ended?;
    let object = if track.moving { cited.clone() } else { track.at_rest() };
    let event = Event::Missed { object, plan_step: attempt.subgoal.plan_step };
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
    let is_refuted = attempt.evidence.iter().any(Evidence::is_false);
    let lies_in_view = has_settled && is_refuted && track.presence == Presence::Seen && !track.moving;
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
