//! One object's history. Distances are in sizes, the object's usual longer side.

use crate::{
    classes::Role,
    geometry::{Bounds, Point},
    stamp::Stamp,
    window::{Detection, Presence, Track},
};

/// Boxes of a still object jitter by under 0.1 sizes. One that is swapped moves by up to 0.8 a frame.
const STILL: f32 = 0.15;
const STILL_FRAMES_TO_REST: u32 = 2;
/// Further than this from its rest, an object has left it.
const AWAY: f32 = 0.5;
/// A single frame never hides an object, moves it or brings it back.
pub const FRAMES_TO_BELIEVE: u32 = 2;

#[derive(Clone, Debug)]
pub struct Tracklet {
    /// `None` until it has been seen often enough to be believed.
    pub id: Option<u32>,
    /// Whether a sighting has been good enough for a new object.
    pub is_sure: bool,
    pub class: String,
    pub role: Role,
    /// Where it is believed to be.
    pub point: Point,
    /// Pixels a frame.
    velocity: Point,
    /// Where it was before the hand's last step, if that hand may have let go of it.
    left_at: Option<Point>,
    pub size: f32,
    /// Its box at its last rest.
    pub rest: Bounds,
    pub rested_at: Stamp,
    pub moving: bool,
    frames_away: u32,
    /// Where and when its present stillness began, and how many frames it has lasted.
    still: (Point, Stamp, u32),
    pub presence: Presence,
    pub presence_since: Stamp,
    pub first_seen: Stamp,
    pub last_seen: Stamp,
    /// Frames in a row. One of the two is 0.
    pub seen: u32,
    pub unseen: u32,
    /// Frames in a row with its place in plain view and empty.
    missed_in_plain_view: u32,
    pub cover: Option<u32>,
    pub touched_at: Option<Stamp>,
    pub rivals: Vec<u32>,
    pub confused_at: Option<Stamp>,
}

impl Tracklet {
    pub fn new(found: &Detection, role: Role, is_sure: bool, stamp: Stamp) -> Self {
        Self {
            id: None,
            is_sure,
            class: found.class.clone(),
            role,
            point: found.centre(),
            velocity: Point::default(),
            left_at: None,
            size: found.bounds().longer_side().max(1.0),
            rest: found.bounds(),
            rested_at: stamp,
            moving: false,
            frames_away: 0,
            still: (found.centre(), stamp, 0),
            presence: Presence::Seen,
            presence_since: stamp,
            first_seen: stamp,
            last_seen: stamp,
            seen: 1,
            unseen: 0,
            missed_in_plain_view: 0,
            cover: None,
            touched_at: None,
            rivals: vec![],
            confused_at: None,
        }
    }

    /// How unlikely it is that `found` is this object: 1 is the limit.
    pub fn surprise(&self, found: &Detection, is_sure: bool) -> f32 {
        let distance = |point: Point| point.distance(found.centre()) / self.size;
        // What lies in the fingers is always hard to see, but a faint cover or fixture at the arm is often the arm itself.
        let is_doubtful = !is_sure && self.role != Role::Object;
        if self.presence == Presence::Seen && !is_doubtful || self.moving {
            let expected = self.point + self.velocity;
            let reach = 1.5 + self.velocity.length() / self.size;
            let away = distance(expected).min(self.left_at.map_or(f32::INFINITY, distance));
            return away / reach + 0.1 * self.unseen.min(3) as f32;
        }
        // An object that is out of sight must not take the detection of a neighbour that is in it.
        0.3 + if is_doubtful { 1.2 } else { 0.7 } * distance(self.point).min(distance(self.rest.centre))
    }

    pub fn see(&mut self, bounds: Bounds, stamp: Stamp, held: bool) {
        // Part of its box, where it stood, is the object behind something and not the object elsewhere.
        let is_sliver = !self.moving && !held && self.rest.grown(0.15 * self.size).encloses(bounds);
        let point = if is_sliver { self.rest.centre } else { bounds.centre };
        self.velocity = if self.unseen < FRAMES_TO_BELIEVE { point - self.point } else { Point::default() };
        if self.unseen == 1 && self.moving {
            self.velocity = self.velocity * 0.5;
        }
        (self.point, self.left_at) = (point, None);
        (self.seen, self.unseen, self.missed_in_plain_view, self.last_seen) = (self.seen + 1, 0, 0, stamp);
        if self.seen >= FRAMES_TO_BELIEVE || self.presence == Presence::Occluded {
            self.set_presence(Presence::Seen, stamp);
        }

        let (anchor, since, frames) = self.still;
        let is_still = anchor.distance(point) <= STILL * self.size;
        self.still = if is_still { (anchor, since, frames + 1) } else { (point, stamp, 0) };
        let is_away = self.rest.centre.distance(point) > AWAY * self.size;
        self.frames_away = if is_away { self.frames_away + 1 } else { 0 };
        self.moving |= self.frames_away >= FRAMES_TO_BELIEVE;
        if self.still.2 < STILL_FRAMES_TO_REST || held || is_sliver {
            return;
        }
        if self.moving {
            self.settle(bounds, self.still.1);
        } else if bounds.area() > self.rest.area() {
            // It was first seen half hidden.
            self.rest = bounds;
            self.size = self.size.max(bounds.longer_side());
        }
    }

    /// Its box, if it stood still when it was last seen and may still be there.
    pub fn standing(&self) -> Option<Bounds> {
        let (anchor, _, frames) = self.still;
        let is_there = self.id.is_some() && matches!(self.presence, Presence::Seen | Presence::Occluded);
        let stopped = (frames > 0).then_some(Bounds { centre: anchor, ..self.rest });
        if self.moving { stopped } else { Some(self.rest) }.filter(|_| is_there)
    }

    pub fn is_seen_still(&self) -> bool {
        self.seen > 0 && self.still.2 >= STILL_FRAMES_TO_REST
    }

    /// At a phase's first frame. What was lost on its way, or has left its place empty, is not waited for.
    pub fn give_up_if_lost(&mut self, stamp: Stamp) {
        let has_left =
            self.presence == Presence::Occluded && self.unseen > FRAMES_TO_BELIEVE && self.missed_in_plain_view > 0;
        if has_left || self.moving && self.unseen > 0 {
            self.set_presence(Presence::Gone, stamp);
        }
    }

    pub fn carry(&mut self, step: Point, may_stay: bool) {
        self.left_at = (may_stay && self.seen > 0).then_some(self.point);
        (self.point, self.velocity) = (self.point + step, Point::default());
    }

    /// It has turned up where it was not expected.
    pub fn find_again(&mut self, bounds: Bounds, stamp: Stamp) {
        (self.seen, self.unseen, self.frames_away) = (FRAMES_TO_BELIEVE, FRAMES_TO_BELIEVE, FRAMES_TO_BELIEVE);
        self.see(bounds, stamp, false);
    }

    pub fn believe_at_once(&mut self, stamp: Stamp) {
        self.set_presence(Presence::Seen, stamp);
        if self.moving || self.frames_away > 0 {
            self.settle_here(stamp);
        }
    }

    fn settle(&mut self, bounds: Bounds, stamp: Stamp) {
        (self.rest, self.rested_at, self.moving, self.frames_away) = (bounds, stamp, false, 0);
        (self.point, self.velocity) = (bounds.centre, Point::default());
    }

    pub fn settle_here(&mut self, stamp: Stamp) {
        self.settle(Bounds { centre: self.point, ..self.rest }, stamp);
    }

    /// A frame has no detection of it. `blocked` says whether something stands in the way.
    pub fn miss(&mut self, blocked: bool, stamp: Stamp) {
        (self.seen, self.unseen, self.left_at) = (0, self.unseen + 1, None);
        self.missed_in_plain_view = if blocked { 0 } else { self.missed_in_plain_view + 1 };
        if self.unseen > FRAMES_TO_BELIEVE {
            self.velocity = Point::default();
        }
        if matches!(self.presence, Presence::Covered | Presence::Gone) || self.unseen < FRAMES_TO_BELIEVE {
            return;
        }
        let gone = self.missed_in_plain_view > FRAMES_TO_BELIEVE;
        self.set_presence(if gone { Presence::Gone } else { Presence::Occluded }, stamp);
    }

    pub fn set_presence(&mut self, presence: Presence, stamp: Stamp) {
        if presence != Presence::Covered {
            self.cover = None;
        }
        if presence != self.presence {
            (self.presence, self.presence_since) = (presence, stamp);
        }
    }

    pub fn track(&self) -> Option<Track> {
        Some(Track {
            id: self.id?,
            class: self.class.clone(),
            point: self.point.into(),
            size: self.size,
            presence: self.presence,
            presence_since: self.presence_since,
            first_seen: self.first_seen,
            rest: self.rest.centre.into(),
            rested_at: self.rested_at,
            moving: self.moving,
            cover: self.cover,
            touched_at: self.touched_at,
            rivals: self.rivals.clone(),
            confused_at: self.confused_at,
        })
    }
}
