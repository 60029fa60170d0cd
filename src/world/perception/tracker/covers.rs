//! What goes under a cover, and from then on goes where that cover goes. A cover may go under another.

use super::{nesting::outermost_cover, rivals::make_rivals};
use crate::{
    classes::Role,
    geometry::nearest,
    perception::tracklet::{Streak, Tracklet},
    stamp::Stamp,
    window::Presence,
};

/// For this long an object must be out of sight, with a cover standing over its place.
const COVERED_SECONDS: f64 = 0.15;
/// A cover that stands where a look-alike stood hides it at once only if its box is this many times as large.
const NESTING_AREA: f32 = 1.5;

pub fn update(tracklets: &mut [Tracklet], is_held: &[bool], stamp: Stamp) {
    let covers: Vec<usize> = (0..tracklets.len()).filter(|&at| tracklets[at].role == Role::Cover).collect();
    for at in 0..tracklets.len() {
        let hidden = &tracklets[at];
        // What goes behind a cover by itself is not under it.
        if !hidden.role.is_graspable() || hidden.is_seen() || is_held[at] || hidden.is_moving() || hidden.id.is_none() {
            continue;
        }
        if hidden.is_in_the_open()
            && let Some(cover) = cover_over(hidden, covers.iter().map(|&at| &tracklets[at]))
        {
            let (id, stands) = (cover.id, !cover.course.is_astir() || cover.course.has_paused());
            let is_larger = cover.course.rest.area() > NESTING_AREA * hidden.course.rest.area();
            let is_hidden = stands && (is_larger || hidden.role == Role::Object);
            let hidden = &mut tracklets[at];
            hidden.passed_over_by.retain(|earlier| Some(*earlier) != id);
            hidden.passed_over_by.extend(id);
            if let Some(id) = id.filter(|_| is_hidden && Streak::lasts(hidden.unseen, COVERED_SECONDS, stamp)) {
                hidden.go_under(id, stamp);
                renew_rivals(tracklets, at, stamp);
            }
        } else if hidden.presence == Presence::Gone
            && hidden.presence_since == stamp
            && let Some(&cover) = hidden.passed_over_by.last()
        {
            // The cover never stood still over it, but has left its place empty.
            tracklets[at].go_under(cover, stamp);
            renew_rivals(tracklets, at, stamp);
        } else if hidden.presence == Presence::Gone
            && let Some((cover, since)) = tracklets[at].glimpsed_from.take()
        {
            // What showed for a moment, and then vanished in plain view, was a false box.
            tracklets[at].go_under(cover, since);
        }
    }
    for at in 0..tracklets.len() {
        if let Some(outermost) = outermost_cover(tracklets, at) {
            let course = tracklets[outermost].course.clone();
            tracklets[at].course.follow(&course);
            tracklets[at].is_under_a_standing_cover = !is_held[outermost] && is_a_standing_cover(&tracklets[outermost]);
        }
    }
}

/// An object may have been covered at any time since it was last seen. So its cover's mix-ups since then are its own,
/// and a look-alike that has been on its way unseen, or over its place, may have taken it.
fn renew_rivals(tracklets: &mut [Tracklet], hidden: usize, stamp: Stamp) {
    let Some(cover) = tracklets.iter().position(|it| it.id == tracklets[hidden].cover) else { return };
    let (own, last_seen) = (&tracklets[cover], Some(tracklets[hidden].last_seen()));
    let may_have_it = |it: &Tracklet| {
        let is_a_rival = own.rivals.iter().any(|rival| Some(rival.track) == it.id && Some(rival.at) > last_seen);
        let has_moved = it.course.is_astir() || Some(it.course.rested_at) > last_seen;
        let has_passed = it.id.is_some_and(|id| tracklets[hidden].passed_over_by.contains(&id));
        it.class == own.class && it.id != own.id && (is_a_rival || has_passed || it.adrift_at > last_seen && has_moved)
    };
    let others: Vec<usize> = (0..tracklets.len()).filter(|&at| may_have_it(&tracklets[at])).collect();
    for other in others {
        make_rivals(tracklets, cover, other, stamp + Stamp::INSTANT);
    }
}

pub fn is_a_standing_cover(it: &Tracklet) -> bool {
    it.role == Role::Cover && it.is_in_the_open() && it.vacant.is_none() && !it.course.is_astir()
}

fn cover_over<'a>(hidden: &Tracklet, covers: impl Iterator<Item = &'a Tracklet>) -> Option<&'a Tracklet> {
    let in_view = covers.filter(|cover| cover.id.is_some() && cover.is_seen() && cover.presence == Presence::Seen);
    let over = in_view.filter(|cover| cover.course.bounds.contains(hidden.point()));
    nearest(over, |cover| cover.point().distance(hidden.point()))
}
