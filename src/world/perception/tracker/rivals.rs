//! When two look-alikes may have changed places. Distances are in the mean side of their boxes.

use super::{matching::Match, nesting::outermost_cover};
use crate::{
    classes::Role,
    geometry::Point,
    perception::course::Way,
    perception::frame::Frame,
    perception::tracklet::Tracklet,
    stamp::Stamp,
    window::{Presence, RECALL_SECONDS, Rival},
};

/// The other way to match two boxes is close if its squared distances are under this many times the best way's...
const SECOND_BEST_FACTOR: f32 = 2.0;
/// ...with this added for the boxes' jitter, unless their motions tell them apart.
const SECOND_BEST_MARGIN: f32 = 0.15;
/// A box that is this near to where an object stood is that object's.
const STANDING: f32 = 0.1;
/// What has stood does not go this far from one frame to the next.
const LEAP: f32 = 1.0;
/// If the last frame missed it, a box that is this far from its place may be any look-alike's.
const UNSEEN_LEAP: f32 = 0.5;
/// Two that are this near, and would still be after `PARTING_SECONDS`, could go on in each other's way.
const ENTWINED: f32 = 0.25;
const PARTING_SECONDS: f32 = 0.2;
const HANDOVER_SECONDS: f64 = 0.25;

/// Notes each pair that this frame leaves in doubt, before the tracklets take their matches.
///
/// `is_kept` says which are in a hand that is watched. `unwatched_seconds` is the time in which two can be swapped.
pub fn note(
    tracklets: &mut [Tracklet],
    matches: &[Option<Match>],
    is_kept: &[bool],
    frame: &Frame,
    unwatched_seconds: f64,
) {
    let may_be_swapped = |it: &Tracklet| it.id.is_some() && it.presence != Presence::Covered;
    let candidates: Vec<usize> = (0..tracklets.len()).filter(|&at| may_be_swapped(&tracklets[at])).collect();
    for (it, is_kept) in tracklets.iter_mut().zip(is_kept) {
        if it.role.is_graspable() && !is_kept && is_adrift(it, frame, unwatched_seconds) {
            it.adrift_at = Some(frame.stamp);
        }
    }
    // The box that ends one's absence may be that of another, which is missed a moment later.
    let are_adrift = |a: &Tracklet, b: &Tracklet| {
        let earlier = a.adrift_at.min(b.adrift_at);
        a.adrift_at.max(b.adrift_at) == Some(frame.stamp)
            && earlier.is_some_and(|at| frame.stamp.seconds_since(at) <= HANDOVER_SECONDS)
    };
    for (position, &a) in candidates.iter().enumerate() {
        if let Some(found) = matches[a].filter(|_| !tracklets[a].is_seen() && !is_kept[a]) {
            note_return(tracklets, a, found.bounds.centre, frame.stamp);
        }
        for &b in &candidates[..position] {
            let pair = [(&tracklets[a], matches[a]), (&tracklets[b], matches[b])];
            if tracklets[a].class == tracklets[b].class
                && (are_adrift(&tracklets[a], &tracklets[b]) || are_mixed(pair, frame.stamp))
            {
                make_rivals(tracklets, a, b, frame.stamp);
            }
        }
    }
}

/// An object that was out of sight turns up at `place`. If that is elsewhere, it may have changed places with any
/// look-alike that was out of sight at the same time, or that was only taken to have left that place.
pub fn note_return(tracklets: &mut [Tracklet], at: usize, place: Point, stamp: Stamp) {
    let it = &tracklets[at];
    if !it.role.is_graspable()
        || it.presence == Presence::Covered
        || it.course.last_sighting().1.centre.distance(place) < LEAP * it.course.side()
    {
        return;
    }
    let may_be_there = |other: &Tracklet| {
        let has_seemed_to_leave = |way: &Way| way.began > it.last_seen() && !way.is_vacated && way.from.contains(place);
        let is_alike = other.class == it.class && other.id != it.id && other.is_in_the_open();
        is_alike && (other.hidden_at > Some(it.last_seen()) || other.course.ways.iter().any(has_seemed_to_leave))
    };
    let others: Vec<usize> = (0..tracklets.len()).filter(|&other| may_be_there(&tracklets[other])).collect();
    for other in others {
        make_rivals(tracklets, at, other, stamp);
    }
}

/// A new object may be a look-alike that the tracker has lost: one that has not been seen since before it came, or could
/// have gone anywhere as it came. A cup that seems to have gone into another may have only passed behind that.
pub fn note_newcomer(tracklets: &mut [Tracklet], at: usize, stamp: Stamp) {
    let new = &tracklets[at];
    let may_be_it = |it: &Tracklet| {
        let is_accounted_for = it.presence == Presence::Covered && it.role != Role::Cover || it.fell_into.is_some();
        let is_lost = it.last_seen() < new.first_seen && new.first_seen.seconds_since(it.last_seen()) < RECALL_SECONDS;
        let has_left = it.presence != Presence::Occluded || it.course.is_astir();
        let may_have_come = is_lost && has_left || it.adrift_at >= Some(new.first_seen);
        it.class == new.class && it.role.is_graspable() && may_have_come && !is_accounted_for
    };
    let lost: Vec<usize> = (0..tracklets.len()).filter(|&other| may_be_it(&tracklets[other])).collect();
    for other in lost {
        make_rivals(tracklets, at, other, stamp);
        if let Some(cover) = outermost_cover(tracklets, other).filter(|&it| tracklets[it].class == tracklets[at].class)
        {
            make_rivals(tracklets, at, cover, stamp);
        }
    }
}

/// Nothing is known any more of which look-alike in the open is which.
pub fn mix_all(tracklets: &mut [Tracklet], stamp: Stamp) {
    let open: Vec<usize> = (0..tracklets.len()).filter(|&at| tracklets[at].is_in_the_open()).collect();
    for (position, &a) in open.iter().enumerate() {
        for &b in &open[..position] {
            if tracklets[a].class == tracklets[b].class {
                make_rivals(tracklets, a, b, stamp);
            }
        }
    }
}

pub fn make_rivals(tracklets: &mut [Tracklet], a: usize, b: usize, at: Stamp) {
    for (one, other) in [(a, b), (b, a)] {
        let Some(track) = tracklets[other].id else { continue };
        tracklets[one].rivals.retain(|rival| rival.track != track);
        tracklets[one].rivals.push(Rival { track, at });
    }
}

/// For an object that has been put back where its way began. Whichever it was on the way, the place now names it.
pub fn forget_those_of_this_way(tracklets: &mut [Tracklet], at: usize) {
    let Some((id, way)) = tracklets[at].id.zip(tracklets[at].course.way().copied()) else { return };
    for tracklet in tracklets {
        let is_itself = tracklet.id == Some(id);
        tracklet.rivals.retain(|rival| rival.at < way.began || !is_itself && rival.track != id);
    }
}

/// Whether it has had the time to go anywhere unseen, up to this frame.
fn is_adrift(it: &Tracklet, frame: &Frame, unwatched_seconds: f64) -> bool {
    if it.presence == Presence::Gone {
        return frame.stamp.seconds_since(it.presence_since) < RECALL_SECONDS;
    }
    if it.is_seen_to_have_left() {
        return true;
    }
    // Behind a known arm, a thing that no hand has been at stands where it stood.
    let is_untouched = it.touched_at.is_none_or(|touched| touched <= it.last_seen());
    let stands_behind_the_arm = it.is_behind_an_arm && is_untouched && !it.course.is_astir();
    frame.stamp.seconds_since(it.last_seen()) >= unwatched_seconds && !stands_behind_the_arm
}

fn are_mixed([(a, of_a), (b, of_b)]: [(&Tracklet, Option<Match>); 2], stamp: Stamp) -> bool {
    // A fixture stays put unless it is seen to be slid.
    let may_move = a.role.is_graspable() || a.is_moving() || b.is_moving();
    if !a.is_in_the_open() || !b.is_in_the_open() || !may_move {
        return false;
    }
    let side = a.course.side().min(b.course.side());
    // That another should come to just this place within one frame would be too much of a chance.
    let still_stands = |it: &Tracklet, found: Option<Match>| {
        let is_there = |found: Match| !found.is_shared && found.bounds.centre.distance(it.point()) <= STANDING * side;
        it.is_seen() && it.course.still_seconds() > 0.0 && found.is_some_and(is_there)
    };
    if of_a.is_some() && of_b.is_some() && (still_stands(a, of_a) || still_stands(b, of_b)) {
        return false;
    }
    // The box may as well be that of the other, which has come out from behind something.
    let has_leapt = |it: &Tracklet, found: Match| {
        let leap = if it.is_seen() { LEAP } else { UNSEEN_LEAP };
        !it.course.is_astir() && found.bounds.centre.distance(it.point()) >= leap * side
    };
    // One that was out of sight has got the box that the other had in the last frame.
    let has_taken_over = |it: &Tracklet, found: Match, missed: &Tracklet| {
        !it.is_seen() && missed.is_seen() && found.bounds.is_same_box(missed.course.last_sighting().1)
    };
    // Whether the one that has no box may be in the other's.
    let may_be_of = |missed: &Tracklet, found: Match| {
        let expected = missed.expected(stamp);
        let is_at_its_place = missed.is_seen() && found.bounds.centre.distance(expected.centre) < ENTWINED * side;
        is_at_its_place && !missed.course.is_astir() && !found.is_shared
            || found.is_shared && found.bounds.gap(expected) == 0.0
    };
    let is_contested = |owner: &Tracklet, found: Match, missed: &Tracklet| {
        may_be_of(missed, found) || has_leapt(owner, found) && !missed.is_seen() || has_taken_over(owner, found, missed)
    };
    let (at_a, at_b) = (a.expected(stamp).centre, b.expected(stamp).centre);
    let is_parting = (a.course.velocity() - b.course.velocity()).length() * PARTING_SECONDS >= ENTWINED * side;
    match (of_a, of_b) {
        (Some(of_a), Some(of_b)) if !of_a.is_shared && !of_b.is_shared => {
            let square = |from: Point, to: Match| (from.distance(to.bounds.centre) / side).powi(2);
            let best = square(at_a, of_a) + square(at_b, of_b);
            let margin = if is_parting { 0.0 } else { SECOND_BEST_MARGIN };
            square(at_a, of_b) + square(at_b, of_a) < SECOND_BEST_FACTOR * best + margin
        }
        (Some(found), None) if is_contested(a, found, b) => true,
        (None, Some(found)) if is_contested(b, found, a) => true,
        _ => at_a.distance(at_b) < ENTWINED * side && !is_parting,
    }
}
