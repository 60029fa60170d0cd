//! Facts about where objects are.

use gamma_bank::{
    beliefs::{Belief, Beliefs, Place},
    event::Event,
};
use gamma_world::{
    object::Object,
    window::{Presence, Track, Window},
};

use super::fact::Fact;
use crate::witness::Witness;

/// A camera that has moved by less leaves the bank's points good enough.
const NOTABLE_PX: f32 = 4.0;
/// In an object's sizes: by how much a camera's turn may be misjudged, far from what it was measured on.
const MISJUDGED_SIZES: f32 = 1.5;

/// Every object that is there, as the episode or its execution begins.
pub fn whole(window: &Window, event: fn(Vec<Object>) -> Event) -> Fact {
    // What has gone out of sight on its way has no known place.
    let is_there =
        |track: &&Track| track.presence == Presence::Seen || track.presence == Presence::Occluded && !track.moving;
    let there = window.tracks.iter().filter(is_there).filter(|track| !window.is_supplanted(track));
    let objects: Vec<Object> = there.map(Track::at_rest).collect();
    let detail = format!("{} objects are tracked", objects.len());
    Fact::seen(event(objects), window.tick.end, "appeared", detail)
}

/// The new points of the objects in the open. Those that they hide follow them.
pub fn camera_moved(witness: &Witness) -> Option<Fact> {
    let Witness { window, beliefs, .. } = witness;
    let moved_at = window.camera.moved_at?;
    let open = beliefs.objects.iter().filter(|belief| belief.place == Place::Open);
    let tracked = open.filter_map(|belief| Some((belief, window.track(belief.object.track)?)));
    // What has moved, gone or been covered by itself gets a line of its own.
    let unchanged: Vec<(&Belief, &Track)> = tracked
        .filter(|(_, track)| matches!(track.presence, Presence::Seen | Presence::Occluded))
        .filter(|(_, track)| !track.moving && moved(witness, track).is_none())
        .collect();
    let stale = unchanged.iter().filter(|(belief, track)| belief.as_of < moved_at && track.rested_at <= belief.as_of);
    let offset = stale.map(|(belief, track)| track.rest.distance(belief.object.point)).fold(0.0, f32::max);
    if offset < NOTABLE_PX {
        return None;
    }
    let event = Event::CameraMoved(unchanged.iter().map(|(_, track)| track.at_rest()).collect());
    Some(Fact::seen(event, window.tick.end, "moved", format!("the background has moved, by up to {offset:.0} px")))
}

pub fn moved(Witness { window, beliefs, .. }: &Witness, track: &Track) -> Option<Fact> {
    let belief = beliefs.about(track.id).filter(|belief| belief.place == Place::Open)?;
    let origin = belief.object.point;
    let has_come_to_rest = !track.moving && track.rested_at > belief.as_of;
    if !has_come_to_rest || track.presence == Presence::Covered || !track.rests_away_from(origin) {
        return None;
    }
    // It may have been put back where it was, which only the camera's motion has made another point.
    let first_trip = track.trips.iter().find(|trip| trip.ended > Some(belief.as_of));
    if window.camera.moved_at > Some(belief.as_of) && first_trip.is_some_and(|it| !track.rests_away_from(it.from)) {
        return None;
    }
    if track.rivals.iter().any(|rival| rival.at > belief.as_of && first_trip.is_none_or(|it| rival.at >= it.began)) {
        let detail = "it has come to rest there, and may have come from a look-alike's place";
        return Some(Fact::seen(Event::Appeared(track.at_rest()), track.rested_at, "appeared", detail));
    }
    let is_handled = track.touched_at > Some(belief.as_of) || window.grasps.iter().any(|it| it.track == Some(track.id));
    if window.camera.moved_at > Some(belief.as_of)
        && !is_handled
        && track.rest.distance(origin) <= MISJUDGED_SIZES * track.size
    {
        let detail = "it rests there, and the camera's motion may be all that has moved it";
        return Some(Fact::seen(Event::Appeared(track.at_rest()), track.rested_at, "appeared", detail));
    }
    // A doubt is written only once the covers have come to rest.
    let is_certain = |hidden: &&Object| {
        let known_since =
            window.track(hidden.track).map(|it| it.presence_since).max(beliefs.questioned_at(hidden.track));
        !beliefs.doubts.iter().any(|doubt| doubt.subject.is(hidden))
            && track.rivals.iter().all(|rival| Some(rival.at) <= known_since)
    };
    let hiding = beliefs
        .hidden_by(&belief.object)
        .filter(is_certain)
        .map(|it| Object { point: track.rest, ..it.clone() })
        .collect();
    let detail = format!("it was followed to a rest {:.0} px away", track.rest.distance(origin));
    Some(Fact::seen(Event::Moved { object: track.at_rest(), origin, hiding }, track.rested_at, "moved", detail))
}

pub fn change_of_presence(Witness { window, beliefs, .. }: &Witness, track: &Track) -> Option<Fact> {
    let is_believed_in_the_open = beliefs.about(track.id).is_some_and(|belief| belief.place == Place::Open);
    let fact = |event, predicate, detail| Some(Fact::seen(event, track.presence_since, predicate, detail));
    match track.presence {
        Presence::Covered => {
            let cover = window.track(track.cover?)?;
            if is_known_to_be_covered(beliefs, track) {
                return None;
            }
            // The cover may not have come to rest there yet, or be on its way again.
            let own_place = beliefs.about(track.id).map(|belief| belief.object.point);
            let is_there = own_place.is_none_or(|place| place.distance(cover.point) <= cover.size / 2.0);
            let place = match own_place {
                _ if !cover.moving => cover.rest,
                Some(place) if !is_there => place,
                _ => cover.point,
            };
            let [cover, hidden] = [Object { point: place, ..cover.at_rest() }, track.at_rest()];
            let event = Event::Covered { cover, hidden };
            fact(event, "covered", "it went out of sight, and the cover rests on its place")
        }
        Presence::Seen if !is_believed_in_the_open && !track.moving => {
            let is_newly_hidden = |it: &Track| it.cover == Some(track.id) && !is_known_to_be_covered(beliefs, it);
            // The line about what it hides, or about the whole scene, names it anyway.
            if window.tracks.iter().any(is_newly_hidden) || window.tick.ends_a_demonstration() {
                return None;
            }
            fact(Event::Appeared(track.at_rest()), "appeared", "it is in view in frame after frame")
        }
        Presence::Gone if is_believed_in_the_open => {
            fact(Event::Vanished(track.at_rest()), "vanished", "its place is in plain view, and empty")
        }
        _ => None,
    }
}

/// Only for a class that asks for it, and once in a step. That no object was detected there would not be enough.
pub fn empty(Witness { pack, window, beliefs }: &Witness, track: &Track) -> Option<Fact> {
    let is_asked_for = pack.spec().classes.get(&track.class).is_some_and(|class| class.reports_empty);
    let is_written = beliefs.seen_empty.iter().any(|(it, due)| it.track == track.id && *due == beliefs.plan_step());
    if !is_asked_for || is_written {
        return None;
    }
    let clear_at = track.clear_at.filter(|at| *at > window.start)?;
    Some(Fact::seen(Event::Empty(track.at_rest()), clear_at, "vanished", "it is in plain view, and all of one colour"))
}

/// Whether the bank has a line about this covering. From then on, only the bank says which cover it is under, as the
/// tracker knows of no answer and no retraction.
pub fn is_known_to_be_covered(beliefs: &Beliefs, hidden: &Track) -> bool {
    beliefs.about(hidden.id).is_some_and(|belief| belief.place != Place::Open && belief.as_of >= hidden.presence_since)
}
