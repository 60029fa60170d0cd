//! Facts that the operator gives: the answers to doubts.

use gamma_bank::event::Event;
use gamma_world::{
    object::Object,
    window::{Notice, Presence, Track, Window},
};

use super::fact::Fact;
use crate::witness::Witness;

/// In a candidate's sizes. One that is further than this from the point that the operator chose is no longer there.
const SAME_PLACE: f32 = 0.6;

/// Those to doubts that are open. An answer is about the picture that the question was put on, so what has been mixed up
/// since this window began is in doubt again.
pub fn answers(Witness { window, beliefs, .. }: &Witness) -> Vec<Fact> {
    let mut facts = vec![];
    for (subject, chosen) in window.notices.iter().filter_map(Notice::answer) {
        let is_open = subject.track == Object::UNBOUND || beliefs.doubts.iter().any(|doubt| doubt.subject.is(subject));
        if is_open && !is_outdated(window, chosen) {
            let event = Event::Answered { subject: subject.clone(), chosen: chosen.clone() };
            facts.push(Fact::seen(event, window.start, "confirmed", "the operator said so"));
        }
    }
    facts
}

/// Whether the chosen track may no longer be the thing that the operator saw at its point. The question is then put again.
fn is_outdated(window: &Window, chosen: &Object) -> bool {
    let Some(track) = window.track_of(chosen) else { return false };
    let has_left = track.as_it_stands().point.distance(chosen.point) > SAME_PLACE * track.size;
    let has_come_back = |it: &Track| it.presence == Presence::Seen && it.presence_since > window.start;
    // While both stay hidden they are rivals in every frame, and the operator may know better.
    let mut rivals = track.rivals.iter().filter(|it| it.at > window.start).filter_map(|it| window.track(it.track));
    let is_mixed_up = rivals.any(|rival| has_come_back(rival) || has_come_back(track));
    has_left || track.presence == Presence::Gone || is_mixed_up
}
