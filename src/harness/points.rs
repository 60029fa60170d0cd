//! Where a subgoal's objects are. The bank says which they are, and the tracks may know a fresher point.

use gamma_bank::step::{Subgoal, Value};
use gamma_world::{
    classes::Role,
    geometry::Pixel,
    window::{Presence, Track, Window},
};

use crate::witness::Witness;

/// The bank may be a line behind. Only a rest moves a point, so one odd frame cannot.
pub fn where_they_rest(Witness { pack, window, .. }: &Witness, due: Subgoal) -> Subgoal {
    let mut step = due.step.clone();
    for argument in step.iter_mut().flat_map(|step| &mut step.arguments) {
        if let Value::Object(object) = &mut argument.value
            && let Some(track) = window.track_of(object)
        {
            let may_be_held =
                window.grasps.iter().any(|it| it.ended.is_none() && it.track.is_none_or(|id| id == track.id));
            // A fixture is aimed at, so a slide that is too short for a line counts too.
            let has_slid = pack.classes().role(&track.class) == Some(Role::Fixture) && !track.trips.is_empty();
            // The same goes for anything, once the fingers have closed on nothing.
            let was_missed = window.grasps.last().is_some_and(|it| it.slipped && it.began > track.rested_at);
            match track.presence {
                Presence::Seen | Presence::Occluded if was_missed && !track.moving => object.point = track.rest,
                Presence::Seen if track.moving && is_at(track, object.point) => {}
                Presence::Seen if has_slid || track.rests_away_from(object.point) => object.point = track.rest,
                Presence::Seen if track.moving && has_been_replaced(window, track, object.point) => {
                    object.point = track.point;
                }
                // It has been knocked behind something, and is most likely where it was last seen.
                Presence::Occluded
                    if track.moving && !may_be_held && !has_a_look_alike_at(window, track, track.point) =>
                {
                    object.point = track.point;
                }
                _ => {}
            }
        }
    }
    pack.subgoal(due.plan_step, step).unwrap_or(due)
}

/// Whether a look-alike stands at a point that the object has left, so that the point would name that one.
fn has_been_replaced(window: &Window, object: &Track, point: Pixel) -> bool {
    !is_at(object, point) && has_a_look_alike_at(window, object, point)
}

fn has_a_look_alike_at(window: &Window, object: &Track, point: Pixel) -> bool {
    let is_alike = |it: &&Track| it.class == object.class && it.id != object.id && it.presence == Presence::Seen;
    window.tracks.iter().filter(is_alike).any(|it| is_at(it, point))
}

fn is_at(track: &Track, point: Pixel) -> bool {
    track.point.distance(point) <= track.size / 2.0
}

/// What is in the hand keeps its point. The place that it is due at may have moved, or the camera.
pub fn with_its_places_anew(witness: &Witness, subgoal: Subgoal) -> Subgoal {
    let Witness { pack, window, beliefs } = witness;
    let mut step = subgoal.step.clone();
    for argument in step.iter_mut().flat_map(|step| &mut step.arguments) {
        if let Value::Object(object) = &mut argument.value
            && window.track_of(object).is_some_and(|track| !window.is_held(track) && !track.moving)
            && let Some(belief) = beliefs.about(object.track)
        {
            object.point = belief.object.point;
        }
    }
    where_they_rest(witness, pack.subgoal(subgoal.plan_step, step).unwrap_or(subgoal))
}
