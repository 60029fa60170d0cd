//! Facts about lost identity: that the tracker's guess is no more than that.

use std::iter;

use gamma_bank::{beliefs::Beliefs, doubt::Doubt, event::Event};
use gamma_world::{
    classes::Role,
    object::Object,
    stamp::Stamp,
    window::{Phase, Presence, Track, Window},
};

use super::{fact::Fact, scene::is_known_to_be_covered};
use crate::witness::Witness;

/// Look-alikes may mix freely, unless one hid something or was singled out before.
pub fn uncertain(Witness { pack, window, beliefs }: &Witness, subject: &Track) -> Option<Fact> {
    let is_believed_covered = beliefs.about(subject.id).is_some_and(|it| beliefs.cover_of(it).is_some());
    let is_covered = subject.presence == Presence::Covered || is_believed_covered && subject.presence != Presence::Seen;
    let (holders, known_since) = if is_covered {
        // The doubt about what a cover hides says all that there is to say about that cover.
        if pack.classes().role(&subject.class) == Some(Role::Cover) {
            return None;
        }
        (covers_of(window, beliefs, subject), subject.presence_since)
    } else {
        (vec![subject], last_shown(beliefs, subject)?)
    };
    let (rivals, confused_at) =
        rivals_of(window, holders, known_since.max(beliefs.questioned_at(subject.id).unwrap_or_default()))?;

    let mut outermost: Vec<&Track> = rivals.iter().map(|track| outermost_cover(window, track)).collect();
    outermost.sort_by_key(|track| (track.rest.col, track.id));
    outermost.dedup_by_key(|track| track.id);
    let is_back = |track: &&Track| track.presence == Presence::Seen && !track.moving;
    let may_wait_for_the_rest = window.tick.phase == Phase::Demonstration && !outermost.iter().all(is_back);
    // One that has only just gone may well turn up again, and be the right one.
    let is_present = |track: &Track| track.presence != Presence::Gone;
    let mut candidates: Vec<Object> = outermost
        .iter()
        .filter(|track| is_present(track) || window.has_just_gone(track))
        .map(|track| track.as_it_stands())
        .collect();
    let is_asked = beliefs.doubts.iter().any(|open| {
        open.subject.track == subject.id && candidates.iter().all(|new| open.candidates.iter().any(|it| it.is(new)))
    });
    if outermost.len() < 2 || !outermost.iter().any(|track| is_present(track)) || may_wait_for_the_rest || is_asked {
        return None;
    }
    for open in beliefs.doubts.iter().filter(|open| open.subject.track == subject.id) {
        let earlier = open.candidates.iter().filter_map(|it| window.track(it.track)).map(Track::at_rest);
        let others: Vec<Object> = earlier.filter(|it| !candidates.iter().any(|new| new.is(it))).collect();
        candidates.extend(others);
    }
    candidates.sort_by_key(|candidate| candidate.point.col);
    let event = Event::Uncertain(Doubt { subject: subject.at_rest(), candidates });
    Some(Fact::seen(event, confused_at, "vanished", format!("{} of them could not be told apart", rivals.len())))
}

/// The innermost first.
fn covers_of<'a>(window: &'a Window, beliefs: &Beliefs, hidden: &Track) -> Vec<&'a Track> {
    match beliefs.about(hidden.id).filter(|_| hidden.cover.is_none() || is_known_to_be_covered(beliefs, hidden)) {
        Some(belief) => beliefs.covers_of(belief).filter_map(|cover| window.track(cover.object.track)).collect(),
        None => hidden.cover.and_then(|cover| window.track(cover)).into_iter().collect(),
    }
}

/// Itself, if it is under none.
fn outermost_cover<'a>(window: &'a Window, track: &'a Track) -> &'a Track {
    let chain = iter::successors(Some(track), |track| window.track(track.cover?));
    chain.take(window.tracks.len()).last().unwrap_or(track)
}

/// These tracks, with all that they may have changed places with after `since`, in any number of steps, and when that
/// last became possible. `None` if there is no such other.
fn rivals_of<'a>(window: &'a Window, mut tracks: Vec<&'a Track>, since: Stamp) -> Option<(Vec<&'a Track>, Stamp)> {
    let mut latest = None;
    let mut next = 0;
    while let Some(&track) = tracks.get(next) {
        for rival in track.rivals.iter().filter(|rival| rival.at > since) {
            latest = latest.max(Some(rival.at));
            if tracks.iter().all(|known| known.id != rival.track) {
                tracks.extend(window.track(rival.track));
            }
        }
        next += 1;
    }
    Some((tracks, latest?))
}

/// When a demonstration last singled the track out.
fn last_shown(beliefs: &Beliefs, track: &Track) -> Option<Stamp> {
    beliefs.demonstrated.iter().rfind(|(_, step)| step.cites(&track.at_rest())).map(|(stamp, _)| *stamp)
}
