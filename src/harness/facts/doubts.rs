//! Facts about lost identity: that the tracker's guess is no more than that, and what the operator has answered.

use gamma_bank::{beliefs::Beliefs, doubt::Doubt, event::Event};
use gamma_world::{
    object::Object,
    stamp::Stamp,
    window::{Notice, Phase, Presence, Track},
};

use super::fact::Fact;
use crate::witness::Witness;

/// Look-alikes may mix freely, unless one hid something or was singled out before.
pub fn uncertain(Witness { window, beliefs, .. }: &Witness, subject: &Track) -> Option<Fact> {
    let holder = subject.cover.and_then(|cover| window.track(cover)).unwrap_or(subject);
    let known_since = if subject.cover.is_some() { subject.presence_since } else { last_shown(beliefs, subject)? };
    let confused_at = holder.confused_at?;
    if confused_at <= known_since || Some(confused_at) <= beliefs.questioned_at(subject.id) {
        return None;
    }

    let rivals: Vec<&Track> =
        window.tracks.iter().filter(|it| it.id == holder.id || holder.rivals.contains(&it.id)).collect();
    let back_at_rest = rivals.iter().filter(|track| track.presence != Presence::Gone && !track.moving);
    let mut candidates: Vec<Object> = back_at_rest.map(|track| track.at_rest()).collect();
    candidates.sort_by_key(|candidate| candidate.point.col);
    let may_wait_for_the_rest = window.tick.phase == Phase::Demonstration && candidates.len() < rivals.len();
    if candidates.len() < 2 || may_wait_for_the_rest {
        return None;
    }
    let event = Event::Uncertain(Doubt { subject: subject.at_rest(), candidates });
    Some(Fact::seen(event, confused_at, "vanished", format!("{} of them were out of sight at once", rivals.len())))
}

/// The operator's answers to doubts that are open.
pub fn answers(Witness { window, beliefs, .. }: &Witness) -> Vec<Fact> {
    let mut facts = vec![];
    for (subject, chosen) in window.notices.iter().filter_map(Notice::answer) {
        if beliefs.doubts.iter().any(|doubt| doubt.subject.track == subject.track) {
            let event = Event::Answered { subject: subject.clone(), chosen: chosen.clone() };
            facts.push(Fact::seen(event, window.tick.end, "confirmed", "the operator said so"));
        }
    }
    facts
}

/// When a demonstration last singled the track out.
fn last_shown(beliefs: &Beliefs, track: &Track) -> Option<Stamp> {
    let mut shown = beliefs.demonstrated.iter();
    shown.rfind(|(_, step)| step.objects().any(|(_, object)| object.track == track.id)).map(|(stamp, _)| *stamp)
}
