//! What a box of no known object turns out to be: a lost object, a new one, or a false box.

use super::{covers::is_a_standing_cover, nesting::outermost_cover};
use crate::{
    classes::{ClassTable, Role},
    geometry::nearest,
    perception::tracklet::{NEW_SECONDS, SAME_PLACE, Streak, Tracklet},
    stamp::Stamp,
    window::Presence,
};

/// How long a newcomer must be seen: to be a lost object, and a new one on top of another object, where most false
/// boxes are.
const FOUND_SECONDS: f64 = 0.15;
const ON_ANOTHER_SECONDS: f64 = 1.0;
/// How long after it went an object may turn up elsewhere and still be itself.
const RECALL_SECONDS: f64 = 5.0;

pub enum Identity {
    /// The lost object with this index.
    Known(usize),
    /// The same, on its way as the demonstration ended. The scene has been reset, and it is where it was taken from.
    PutBack(usize),
    /// The object with this index, which only seemed to leave.
    Stayed(usize),
    New,
    Undecided,
}

/// A phase's first frame is believed at once, as a subgoal is due on it.
pub fn identify(
    table: &ClassTable,
    tracklets: &[Tracklet],
    is_held: &[bool],
    at: usize,
    stamp: Stamp,
    opens_phase: bool,
) -> Identity {
    let newcomer = &tracklets[at];
    // The picture may jump as a phase opens, and what it then shows for the first time cannot be waited for.
    let follows_a_cut = opens_phase && newcomer.first_seen == stamp;
    let has_lasted = |seconds| newcomer.is_seen() && (follows_a_cut || Streak::lasts(newcomer.seen, seconds, stamp));
    if !has_lasted(FOUND_SECONDS) && !opens_phase {
        return Identity::Undecided;
    }
    let alike =
        || (0..tracklets.len()).filter(|&at| tracklets[at].id.is_some() && tracklets[at].class == newcomer.class);
    if !opens_phase && let Some(old) = alike().find(|&old| tracklets[old].may_have_stayed_as(newcomer)) {
        return Identity::Stayed(old);
    }
    let are_all_tracked = table.classes[&newcomer.class].count.is_some_and(|count| alike().count() >= count);
    let is_on_a_cover = newcomer.role == Role::Object
        && tracklets.iter().any(|it| is_a_standing_cover(it) && it.course.rest.contains(newcomer.point()));
    if is_on_a_cover && !has_lasted(ON_ANOTHER_SECONDS) {
        return Identity::Undecided;
    }

    let may_be = |&old: &usize| {
        let it = &tracklets[old];
        let may_have_left = match it.presence {
            // It is in there, unless it shows there again, or the bench has no other.
            _ if it.has_fallen_away_from(newcomer.course.bounds) => are_all_tracked,
            // What comes in at another edge of the picture may well be another.
            Presence::Gone if it.is_out_of_the_picture && !is_near_its_exit(it, newcomer) => are_all_tracked,
            Presence::Seen => true,
            Presence::Gone => {
                stamp.seconds_since(it.presence_since) < RECALL_SECONDS || it.touched_at.is_some() || are_all_tracked
            }
            // Behind something, it most likely stands where it stood.
            Presence::Occluded => {
                let was_touched = it.touched_at.is_some_and(|at| it.last_seen().seconds_since(at) < RECALL_SECONDS);
                it.course.is_astir()
                    || it.may_have_been_taken
                    || was_touched && has_lasted(NEW_SECONDS)
                    || it.vacant.is_some()
                    || are_all_tracked && has_lasted(NEW_SECONDS)
            }
            Presence::Covered => {
                let has_lost_its_cover = outermost_cover(tracklets, old).is_none_or(|at| !tracklets[at].is_seen());
                let was_seen_for = |seconds| Streak::lasts(newcomer.seen, seconds, stamp);
                // The cover has only been put in front of it.
                let peeks_out = it.course.last_sighting().1.centre.distance(newcomer.point()) <= it.size;
                follows_a_cut && has_lost_its_cover
                    || !is_on_a_cover && peeks_out && was_seen_for(NEW_SECONDS)
                    || !is_on_a_cover && seconds_to_be_uncovered(tracklets, old, newcomer).is_some_and(was_seen_for)
                    || are_all_tracked && was_seen_for(ON_ANOTHER_SECONDS)
            }
        };
        let was_carried = is_held[old] || it.let_go_at.is_some();
        let was_never_beside_it = it.last_seen() < newcomer.first_seen || was_carried && was_led_astray(it, newcomer);
        may_have_left && was_never_beside_it && (newcomer.is_sure || it.role != Role::Fixture)
    };
    let from_its_origin = |old: &usize| {
        let origin = tracklets[*old].course.way().map(|way| way.from.centre);
        origin.map_or(f32::INFINITY, |origin| origin.distance(newcomer.point()) / tracklets[*old].size)
    };
    if opens_phase
        && let Some(old) = nearest(alike().filter(may_be), from_its_origin)
        && from_its_origin(&old) <= SAME_PLACE
    {
        return Identity::PutBack(old);
    }
    // A demonstration has shown what there is, so one frame at its end adds nothing to a class that it had.
    let is_first_of_its_class = alike().all(|other| tracklets[other].first_seen == stamp);
    let is_believed = opens_phase && is_first_of_its_class || Streak::lasts(newcomer.seen, NEW_SECONDS, stamp);
    match nearest(alike().filter(may_be), |&old| tracklets[old].point().distance(newcomer.point())) {
        Some(old) => Identity::Known(old),
        None if tracklets.iter().any(|other| is_another_name_for(newcomer, other)) => Identity::Undecided,
        None if newcomer.is_sure && !are_all_tracked && is_believed => Identity::New,
        None => Identity::Undecided,
    }
}

/// Whether a false box may have taken the track for a moment, while the object itself went on close by as `newcomer`.
fn was_led_astray(lost: &Tracklet, newcomer: &Tracklet) -> bool {
    /// In its sizes.
    const CLOSE_BY: f32 = 1.5;
    lost.presence == Presence::Occluded
        && lost.last_seen().seconds_since(newcomer.first_seen) < NEW_SECONDS
        && lost.point().distance(newcomer.point()) <= CLOSE_BY * lost.size
}

fn is_near_its_exit(gone: &Tracklet, newcomer: &Tracklet) -> bool {
    /// In its sizes.
    const SAME_EDGE: f32 = 4.0;
    gone.course.last_sighting().1.centre.distance(newcomer.point()) <= SAME_EDGE * gone.size
}

/// A detector may give one thing two classes. Things that are first seen together are both believed.
fn is_another_name_for(newcomer: &Tracklet, known: &Tracklet) -> bool {
    let is_the_same_box = newcomer.course.bounds.is_same_box(known.course.last_sighting().1);
    known.id.is_some() && known.is_seen() && known.first_seen < newcomer.first_seen && is_the_same_box
}

/// How long a newcomer must be seen to be this hidden thing, which is due where its cover last stood. A thing under a
/// standing cover is not the thing that is seen elsewhere, unless the tracker has the wrong cover. So it may turn up
/// where any cover has just been, but must then outlast a false box.
fn seconds_to_be_uncovered(tracklets: &[Tracklet], hidden: usize, newcomer: &Tracklet) -> Option<f64> {
    let has_just_been_there = |cover: &Tracklet| {
        let is_near = |point| newcomer.point().distance(point) <= cover.size;
        let mut ways = cover.course.ways.last().into_iter().filter(|way| !way.is_vacated);
        ways.any(|way| is_near(way.from.centre)) || !is_a_standing_cover(cover) && is_near(cover.point())
    };
    let Some(own) = outermost_cover(tracklets, hidden).map(|at| &tracklets[at]) else { return Some(FOUND_SECONDS) };
    let mut covers = tracklets.iter().filter(|it| it.role == Role::Cover && it.id.is_some());
    if own.course.ways.last().is_some_and(|way| way.from.contains(newcomer.point())) {
        Some(FOUND_SECONDS)
    } else {
        (!is_a_standing_cover(own) || covers.any(has_just_been_there)).then_some(NEW_SECONDS)
    }
}
