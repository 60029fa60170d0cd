//! Where an object is expected, and how likely a box is to be its own.

use super::{SAME_PLACE, Tracklet};
use crate::{
    classes::Role,
    geometry::{Bounds, Point},
    perception::{
        frame::{Frame, Sighting},
        look::Look,
    },
    stamp::Stamp,
    window::Presence,
};

/// An object that goes out of sight on its way is taken to go on for this long.
const COASTING_SECONDS: f64 = 0.3;
/// In its sizes: how far from where it is expected an object in view may be found. Its own last step is added.
const REACH: f32 = 1.5;
/// Of a detection's surprise: what each second out of sight adds, and the most that this comes to.
const SURPRISE_A_SECOND: f32 = 0.5;
const SURPRISE_OF_ABSENCE: f32 = 0.3;
/// What each size of distance adds for an object that is out of sight, and for a doubtful box.
const SURPRISE_WHEN_HIDDEN: f32 = 0.7;
const SURPRISE_WHEN_DOUBTFUL: f32 = 1.2;
/// Of the way down the picture to a sure box, this share counts for an object that has just been let go.
const FALL_SHARE: f32 = 0.5;
/// What a box of quite another area adds.
const SURPRISE_OF_SIZE: f32 = 0.2;

impl Tracklet {
    /// Its box, if it goes on as it went.
    pub fn expected(&self, stamp: Stamp) -> Bounds {
        if !self.course.is_astir() {
            return self.course.bounds;
        }
        let (then, last) = self.course.last_sighting();
        last.at(last.centre + self.course.velocity() * stamp.seconds_since(then).min(COASTING_SECONDS) as f32)
    }

    /// How unlikely it is that `found` is this object: 1 is the limit. `carried` is where a hand would have taken it.
    pub fn surprise(&self, found: &Sighting, stamp: Stamp, carried: Option<Point>) -> f32 {
        // What has vanished as it was let go must not take the box of the next to fall. It may come back as a newcomer.
        let has_vanished = self.presence == Presence::Gone && self.let_go_at.is_some();
        if has_vanished || self.has_fallen_away_from(found.bounds) {
            return f32::INFINITY;
        }
        let may_fall = found.is_sure && self.let_go_at.is_some_and(|at| stamp.seconds_since(at) <= COASTING_SECONDS);
        let distance = |point: Point| {
            let mut way = found.bounds.centre - point;
            if may_fall && way.row > 0.0 {
                way.row *= FALL_SHARE;
            }
            way.length() / self.size
        };
        let (_, last) = self.course.last_sighting();
        // Its last box may have been of a part of it.
        let likeness = |own: Bounds| found.bounds.area().min(own.area()) / found.bounds.area().max(own.area()).max(1.0);
        let of_size = SURPRISE_OF_SIZE * (1.0 - likeness(last).max(likeness(self.course.rest)));
        // What lies in the fingers is always hard to see, but a faint cover or fixture at the arm is often the arm itself.
        let is_doubtful = !found.is_sure && self.role != Role::Object;
        if self.presence == Presence::Seen && !is_doubtful || self.is_moving() {
            let expected = self.expected(stamp).centre;
            let reach = REACH + expected.distance(last.centre) / self.size;
            let away = match carried {
                // The hand may have let go of it, too.
                Some(carried) => distance(expected).min(distance(carried)).min(distance(last.centre)),
                None => distance(expected),
            };
            let unseen = self.unseen.map_or(0.0, |it| stamp.seconds_since(it.since) as f32);
            return away / reach + (SURPRISE_A_SECOND * unseen).min(SURPRISE_OF_ABSENCE) + of_size;
        }
        // An object that is out of sight must not take the detection of a neighbour that is in it.
        let slope = if is_doubtful { SURPRISE_WHEN_DOUBTFUL } else { SURPRISE_WHEN_HIDDEN };
        SURPRISE_OF_ABSENCE + slope * distance(carried.unwrap_or(self.point())).min(distance(self.course.rest.centre))
    }

    /// Whether a box of its class is more likely a part of the arm, as it is at one and has none of its colours.
    pub fn is_mimicked_by(&self, bounds: Bounds, frame: &Frame) -> bool {
        frame.has_arm_at(bounds) && Look::of(frame.camera, bounds).is_some_and(|look| !self.palette.shows_in(&look))
    }

    /// Whether it has fallen into something, and this box is not at that.
    pub fn has_fallen_away_from(&self, bounds: Bounds) -> bool {
        self.fell_into.is_some_and(|container| container.gap(bounds) > 0.0)
    }

    /// Whether it was let go behind the arm, and had had the time to bounce or roll into view before `stamp`.
    pub fn has_lain_behind_the_arm(&self, stamp: Stamp) -> bool {
        const ROLLING_SECONDS: f64 = 1.0;
        self.has_landed_unseen && self.is_behind_an_arm && stamp.seconds_since(self.course.rested_at) > ROLLING_SECONDS
    }

    /// Whether `other` stands where this was taken from, while no more than a scrap of this has been seen to leave.
    pub fn may_have_stayed_as(&self, other: &Self) -> bool {
        let Some(origin) = self.unproven_origin() else { return false };
        let is_there = origin.centre.distance(other.point()) <= SAME_PLACE * self.size;
        other.id.is_none() && other.is_sure && other.class == self.class && is_there
    }

    /// Whether no more than a scrap of it has been seen to leave, and an arm still hides where it stood.
    pub fn may_have_stayed_behind_an_arm(&self, frame: &Frame) -> bool {
        frame.camera.has_pixels() && self.unproven_origin().is_some_and(|origin| frame.has_arm_at(origin))
    }

    /// Where its way began, if neither that place has been seen empty nor the object whole elsewhere.
    fn unproven_origin(&self) -> Option<Bounds> {
        self.course.way().filter(|way| !way.is_vacated && !way.was_whole).map(|way| way.from)
    }
}
