//! What a lifted cover shows, held against what the bank has under it.

use std::time::Duration;

use gamma_bank::{beliefs::Place, doubt::Doubt, event::Event};
use gamma_evidence::shows_a_lift;
use gamma_world::{
    classes::Role,
    geometry::Pixel,
    object::Object,
    window::{Presence, Track},
};

use super::fact::Fact;
use crate::{
    attempt::Attempt,
    lifts::{covers_lifted_by, not_shown},
    witness::Witness,
};

/// In a cover's sizes: what it hid shows within this of where it stood.
const UNDER: f32 = 0.75;
/// In metres: a cover that has risen by this has left what it hid behind.
const CLEAR_RISE: f32 = 0.03;

/// What a cover hid begins to show up to this long before the cover has surely left its place.
const EARLY: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Contradictions {
    pub retractions: Vec<Fact>,
    /// Where the objects that were not found may be instead. These follow every other line of the tick.
    pub doubts: Vec<Fact>,
}

pub fn contradictions(witness: &Witness, attempt: Option<&Attempt>) -> Contradictions {
    let Witness { window, beliefs, .. } = witness;
    let mut found = Contradictions::default();
    let mut retract = |hidden: &Object, cover: Object, plan_step, detail: String| {
        let event = Event::Retracted { hidden: hidden.clone(), cover, plan_step };
        found.retractions.push(Fact::seen(event, window.tick.end, "appeared", detail));
    };
    let running = attempt.and_then(|attempt| Some((attempt.subgoal.plan_step, attempt.subgoal.step.as_ref()?)));
    for belief in &beliefs.objects {
        if let Some(cover) = beliefs.covers_of(belief).last().and_then(|it| window.track(it.object.track))
            && let Some(track) = window.track(belief.object.track).filter(|it| it.presence == Presence::Seen)
            && cover.presence == Presence::Seen
            && !has_been_over(cover, track)
        {
            let rests_on_it = running.filter(|(_, step)| step.cites(&cover.at_rest())).map(|(plan_step, _)| plan_step);
            retract(&belief.object, cover.at_rest(), rests_on_it, format!("it has come into view at {}", track.point));
        }
    }

    let last = beliefs.completed.last().map(|step| (beliefs.plan_step() - 1, step));
    let mut lifted = last
        .into_iter()
        .chain(running)
        .flat_map(|(plan_step, step)| covers_lifted_by(witness, step).map(move |cover| (plan_step, cover)));
    let Some((plan_step, cover, (from, detail))) =
        lifted.find_map(|(plan_step, cover)| Some((plan_step, cover, shown_instead(witness, cover)?)))
    else {
        return found;
    };
    let left = Object { point: from, ..cover.at_rest() };
    for hidden in not_shown(witness, cover) {
        retract(hidden, left.clone(), Some(plan_step), detail.clone());
        let is_another = |it: &&Track| it.class == cover.class && it.id != cover.id && it.presence == Presence::Seen;
        let mut candidates: Vec<Object> = window.tracks.iter().filter(is_another).map(Track::at_rest).collect();
        candidates.sort_by_key(|candidate| candidate.point.col);
        if !candidates.is_empty() {
            let event = Event::Uncertain(Doubt { subject: hidden.clone(), candidates });
            found.doubts.push(Fact::seen(event, window.tick.end, "vanished", detail.clone()));
        }
    }
    found
}

/// Whether the cover has lately been where the object is.
fn has_been_over(cover: &Track, object: &Track) -> bool {
    let places = cover.trips.last().into_iter().flat_map(|trip| [trip.from, trip.farthest]).chain([cover.point]);
    // Only a few points of its way are known.
    let reach = if cover.moving { 1.5 * cover.size } else { cover.size };
    places.into_iter().any(|place| place.distance(object.point) <= reach)
}

/// The place that the cover has left and what it shows, if that is not what the bank has under it.
fn shown_instead(witness: &Witness, cover: &Track) -> Option<(Pixel, String)> {
    let Witness { pack, window, beliefs } = witness;
    let grasp = window.grasps.iter().rfind(|grasp| grasp.track == Some(cover.id));
    // An earlier trip was a shuffle, and no lift.
    let earlier = grasp.map(|grasp| grasp.began).max(beliefs.progress_at);
    let trip = cover.trips.last().filter(|it| it.ended.is_none() || it.ended > earlier);
    // A camera that looks down hardly shows a lift that the joints do.
    let sensed = grasp.filter(|it| it.ended.is_none() && it.rise.is_some_and(|rise| rise >= CLEAR_RISE));
    let (began, from) = trip.map(|it| (it.began, it.from)).or(sensed.map(|it| (it.began, cover.rest)))?;
    // What went under it on this trip, or since, was not there to be shown.
    let was_under_it = |it: &&Object| window.track(it.track).is_some_and(|track| track.presence_since < began);
    if !not_shown(witness, cover).iter().any(was_under_it) {
        return None;
    }
    let since = began - EARLY;
    let is_another = |it: &&Track| {
        let belief = beliefs.about(it.id);
        let is_its_own = belief.and_then(|belief| beliefs.cover_of(belief)).is_some_and(|over| over.track == cover.id);
        let was_in_the_open = belief.is_some_and(|belief| belief.place == Place::Open && belief.as_of < since);
        pack.classes().role(&it.class) == Some(Role::Object)
            && it.presence == Presence::Seen
            && it.presence_since >= since
            && it.point.distance(from) <= UNDER * cover.size
            && !is_its_own
            && !was_in_the_open
    };
    if let Some(other) = window.tracks.iter().find(is_another) {
        return Some((from, format!("the {} has been lifted off a {}", cover.class, other.class)));
    }
    let mut grasps = window.grasps.iter().filter(|grasp| grasp.track == Some(cover.id) && grasp.ended.is_none());
    let has_risen = grasps.any(|grasp| {
        grasp.rise.map_or(grasp.climb >= cover.height && shows_a_lift(grasp, cover).0, |rise| rise >= CLEAR_RISE)
    });
    (has_risen && trip.is_some_and(|it| it.is_vacated))
        .then(|| (from, format!("the {} has been lifted, and its place is empty", cover.class)))
}
