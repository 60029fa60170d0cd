//! What a box of no known object turns out to be: a lost object, a new one, or a false box.

use super::{covers::is_a_standing_cover, nesting::outermost_cover};
use crate::{
    classes::{ClassTable, Role},
    geometry::nearest,
    perception::tracklet::{NEW_SECONDS, SAME_PLACE, Streak, Tracklet},
    stamp::Stamp,
    window::{Presence, RECALL_SECONDS},
};

/// How long a newcomer must be seen: to be a lost object, and a new one on top of another object, where most false
/// boxes are.
const FOUND_SECONDS: f64 = 0.15;
const ON_ANOTHER_SECONDS: f64 = 1.0;

pub enum Identity {
    /// The lost object with this index.
    Known(usize),
    /// The same, on its way as the demonstration ended. The scene has been reset, and it is where it was taken from.
    PutBack(usize),
    /// The object with this index, which only seemed to leave.
    Stayed(usize),
    /// For now, a second box of a known object, under another class.
    Double,
    New,
    Undecided,
}

/// A tracklet that has no id yet, among the others.
pub struct Newcomer<'a> {
    pub table: &'a ClassTable,
    pub tracklets: &'a [Tracklet],
    /// One for each tracklet.
    pub is_held: &'a [bool],
    pub own: &'a Tracklet,
    /// Whether a hand or an arm is at it.
    pub is_at_an_arm: bool,
    pub stamp: Stamp,
    /// A phase's first frame is believed at once, as a subgoal is due on it.
    pub opens_phase: bool,
}

impl Newcomer<'_> {
    pub fn identify(&self) -> Identity {
        let Self { tracklets, own, stamp, opens_phase, .. } = *self;
        if !opens_phase {
            if !self.has_lasted(FOUND_SECONDS) {
                return Identity::Undecided;
            }
            if let Some(old) = self.alike().find(|&old| tracklets[old].may_have_stayed_as(own)) {
                return Identity::Stayed(old);
            }
        }
        if self.is_on_a_cover() && !self.has_lasted(ON_ANOTHER_SECONDS) {
            return Identity::Undecided;
        }
        let lost = || self.alike().filter(|&old| self.may_be(old));
        let from_its_origin = |old: &usize| {
            let origin = tracklets[*old].course.way().map(|way| way.from.centre);
            origin.map_or(f32::INFINITY, |origin| origin.distance(own.point()) / tracklets[*old].size)
        };
        if opens_phase
            && let Some(old) = nearest(lost(), from_its_origin)
            && from_its_origin(&old) <= SAME_PLACE
        {
            return Identity::PutBack(old);
        }
        if let Some(old) = nearest(lost(), |&old| tracklets[old].point().distance(own.point())) {
            return Identity::Known(old);
        }
        if tracklets.iter().any(|other| is_another_name_for(own, other)) {
            return Identity::Double;
        }
        // A demonstration has shown what there is, so one frame at its end adds nothing to a class that it had.
        let is_first_of_its_class = self.alike().all(|other| tracklets[other].first_seen == stamp);
        let is_believed = opens_phase && is_first_of_its_class || self.was_seen_for(NEW_SECONDS);
        let has_stood_alone = own.doubled_at.is_none_or(|at| stamp.seconds_since(at) >= NEW_SECONDS);
        if is_believed && own.is_sure && has_stood_alone && !self.are_all_tracked() {
            return Identity::New;
        }
        Identity::Undecided
    }

    /// The known objects of its class.
    fn alike(&self) -> impl Iterator<Item = usize> {
        let is_alike = |it: &Tracklet| it.id.is_some() && it.class == self.own.class;
        (0..self.tracklets.len()).filter(move |&at| is_alike(&self.tracklets[at]))
    }

    fn are_all_tracked(&self) -> bool {
        self.table.classes[&self.own.class].count.is_some_and(|count| self.alike().count() >= count)
    }

    fn is_on_a_cover(&self) -> bool {
        let bears_it = |it: &Tracklet| is_a_standing_cover(it) && it.course.rest.contains(self.own.point());
        self.own.role == Role::Object && self.tracklets.iter().any(bears_it)
    }

    /// The picture may jump as a phase opens, and what it then shows for the first time cannot be waited for.
    fn follows_a_cut(&self) -> bool {
        self.opens_phase && self.own.first_seen == self.stamp
    }

    fn was_seen_for(&self, seconds: f64) -> bool {
        Streak::lasts(self.own.seen, seconds, self.stamp)
    }

    fn has_lasted(&self, seconds: f64) -> bool {
        self.own.is_seen() && (self.follows_a_cut() || self.was_seen_for(seconds))
    }

    /// Whether it may be the known object with this index.
    fn may_be(&self, old: usize) -> bool {
        let it = &self.tracklets[old];
        let was_on_its_way = self.is_held[old] || it.let_go_at.is_some() || it.course.is_astir();
        let was_never_beside_it =
            it.last_seen() < self.own.first_seen || was_on_its_way && was_led_astray(it, self.own);
        was_never_beside_it && (self.own.is_sure || it.role != Role::Fixture) && self.may_have_come_here(old)
    }

    fn may_have_come_here(&self, old: usize) -> bool {
        let it = &self.tracklets[old];
        match it.presence {
            // It is in there, unless it shows there again, or the bench has no other.
            _ if it.has_fallen_away_from(self.own.course.bounds) => self.are_all_tracked(),
            // What comes in at another edge of the picture may well be another.
            Presence::Gone if it.is_out_of_the_picture && !is_near_its_exit(it, self.own) => self.are_all_tracked(),
            Presence::Seen => true,
            Presence::Gone => {
                let gone_for = self.stamp.seconds_since(it.presence_since);
                let is_awaited = gone_for < RECALL_SECONDS || it.touched_at.is_some() || self.are_all_tracked();
                // Unless it has only just gone, the newcomer must outlast a false box.
                is_awaited && (gone_for < NEW_SECONDS || !it.role.is_graspable() || self.has_lasted(NEW_SECONDS))
            }
            // Behind something, it most likely stands where it stood.
            Presence::Occluded => {
                let was_touched = it.touched_at.is_some_and(|at| it.last_seen().seconds_since(at) < RECALL_SECONDS);
                let has_stayed = it.has_lain_behind_the_arm(self.own.first_seen) && !self.is_at_an_arm;
                it.course.is_astir()
                    || it.may_have_been_taken
                    || it.vacant.is_some()
                    || (was_touched && !has_stayed || self.are_all_tracked()) && self.has_lasted(NEW_SECONDS)
            }
            Presence::Covered => self.may_have_been_uncovered(old),
        }
    }

    fn may_have_been_uncovered(&self, hidden: usize) -> bool {
        let Self { tracklets, own, .. } = *self;
        let has_lost_its_cover = outermost_cover(tracklets, hidden).is_none_or(|at| !tracklets[at].is_seen());
        if self.follows_a_cut() && has_lost_its_cover || self.are_all_tracked() && self.was_seen_for(ON_ANOTHER_SECONDS)
        {
            return true;
        }
        // The cover has only been put in front of it.
        let it = &tracklets[hidden];
        let peeks_out = it.course.last_sighting().1.centre.distance(own.point()) <= it.size;
        let is_uncovered = peeks_out && self.was_seen_for(NEW_SECONDS)
            || seconds_to_be_uncovered(tracklets, hidden, own).is_some_and(|seconds| self.was_seen_for(seconds));
        is_uncovered && !self.is_on_a_cover()
    }
}

/// Whether a false box may have taken the track for a moment, while the object itself went on close by as `newcomer`.
fn was_led_astray(lost: &Tracklet, newcomer: &Tracklet) -> bool {
    /// In its sizes.
    const CLOSE_BY: f32 = 2.0;
    matches!(lost.presence, Presence::Occluded | Presence::Gone)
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
    let is_older = known.id.is_some() && known.is_seen() && known.first_seen < newcomer.first_seen;
    is_older && (newcomer.course.bounds.is_same_box(known.course.last_sighting().1) || is_drawn_round(newcomer, known))
}

/// An object together with the fingers that hold it, or with the plate under it, may look like one of another class.
fn is_drawn_round(newcomer: &Tracklet, known: &Tracklet) -> bool {
    /// Of the known object's box.
    const LEAST_SHARE_WITHIN: f32 = 0.75;
    /// Of the newcomer's box, which the known one must fill. A larger one may well be a dish that it lies in.
    const LEAST_SHARE_FILLED: f32 = 0.33;
    let (outer, inner) = (newcomer.course.bounds, known.course.last_sighting().1);
    // A fixture may well show up under an object, as a lit pad does.
    known.role.is_graspable()
        && newcomer.role.is_graspable()
        && known.class != newcomer.class
        && inner.share_within(outer) >= LEAST_SHARE_WITHIN
        && outer.share_within(inner) >= LEAST_SHARE_FILLED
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
