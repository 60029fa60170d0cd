//! Facts about where objects are.

use gamma_bank::{
    beliefs::{Beliefs, Place},
    event::Event,
};
use gamma_world::{
    object::Object,
    window::{Presence, Track, Window},
};

use super::fact::Fact;
use crate::witness::Witness;

/// Every object that is there, as the episode or its execution begins.
pub fn whole(window: &Window, event: fn(Vec<Object>) -> Event) -> Fact {
    let there = window.tracks.iter().filter(|track| matches!(track.presence, Presence::Seen | Presence::Occluded));
    let objects: Vec<Object> = there.map(Track::at_rest).collect();
    let detail = format!("{} objects are tracked", objects.len());
    Fact::seen(event(objects), window.tick.end, "appeared", detail)
}

pub fn moved(beliefs: &Beliefs, track: &Track) -> Option<Fact> {
    let belief = beliefs.about(track.id).filter(|belief| belief.place == Place::Open)?;
    let origin = belief.object.point;
    if track.moving || track.presence == Presence::Covered || !track.rests_away_from(origin) {
        return None;
    }
    let hidden = beliefs.objects.iter().filter(|it| beliefs.cover_of(it) == Some(&belief.object));
    let hiding = hidden.map(|it| Object { point: track.rest, ..it.object.clone() }).collect();
    let detail = format!("it was followed to a rest {:.0} px away", track.rest.distance(origin));
    Some(Fact::seen(Event::Moved { object: track.at_rest(), origin, hiding }, track.rested_at, "moved", detail))
}

pub fn change_of_presence(Witness { window, beliefs, .. }: &Witness, track: &Track) -> Option<Fact> {
    let is_believed_in_the_open = beliefs.about(track.id).is_some_and(|belief| belief.place == Place::Open);
    let fact = |event, predicate, detail| Some(Fact::seen(event, track.presence_since, predicate, detail));
    match track.presence {
        Presence::Covered => {
            let cover = window.track(track.cover?)?;
            if is_believed_under(beliefs, track, cover) {
                return None;
            }
            let event = Event::Covered { cover: cover.at_rest(), hidden: track.at_rest() };
            fact(event, "covered", "it went out of sight, and the cover rests on its place")
        }
        Presence::Seen if !is_believed_in_the_open && !track.moving => {
            let is_newly_hidden = |it: &Track| it.cover == Some(track.id) && !is_believed_under(beliefs, it, track);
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

fn is_believed_under(beliefs: &Beliefs, hidden: &Track, cover: &Track) -> bool {
    beliefs.about(hidden.id).and_then(|belief| beliefs.cover_of(belief)).is_some_and(|it| it.track == cover.id)
}
