//! Whether an object rests or is on its way. Distances are in the mean side of its box.

use std::collections::VecDeque;

use crate::{
    geometry::{Bounds, Point, Similarity},
    stamp::Stamp,
    window::Trip,
};

/// An object has left its rest once it has been this far from it for `LEAVING_SECONDS`, in two frames at least.
const AWAY: f32 = 0.35;
const LEAVING_SECONDS: f64 = 0.1;
/// The box of an object that stands jitters by less than this, or than `JITTER_PX`.
const STILL: f32 = 0.1;
const JITTER_PX: f32 = 1.5;
/// It rests once it has been still for as long as it took over the last `APPROACH` of its way, so that a slow
/// carry never passes for a rest. That time is kept between these two.
const APPROACH: f32 = 0.4;
const SHORTEST_REST_SECONDS: f64 = 0.35;
const LONGEST_REST_SECONDS: f64 = 2.0;
const TRAIL_SECONDS: f64 = 3.0 * LONGEST_REST_SECONDS;
/// The velocity is taken over this time, or over one frame if that is longer.
const VELOCITY_SECONDS: f64 = 0.12;
/// A box that has grown by this factor where it stands was half hidden before.
const UNCOVERED_AREA: f32 = 1.25;
/// A box with less than this share of the usual area is of a part of the object, or of something else.
const WHOLE_AREA: f32 = 0.65;
/// Enough for a bank that is some ticks behind.
const REMEMBERED_TRIPS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub began: Stamp,
    pub from: Bounds,
    farthest: Point,
    /// When and where it came to rest.
    pub end: Option<(Stamp, Point)>,
    pub is_vacated: bool,
    /// If not, it is only believed to have gone with the hand that hides it.
    was_seen: bool,
    /// Whether a box of about its own size has been seen clear of where it came from.
    pub was_whole: bool,
}

#[derive(Clone, Debug)]
pub struct Course {
    /// Where it is believed to be.
    pub bounds: Bounds,
    pub rest: Bounds,
    pub rested_at: Stamp,
    /// Oldest first. The last has no end while it is moving.
    pub ways: Vec<Way>,
    /// Its recent sightings, oldest first.
    trail: VecDeque<(Stamp, Bounds)>,
    /// The first of the sightings in a row that are away from its rest.
    away_since: Option<Stamp>,
}

impl Course {
    pub fn new(bounds: Bounds, stamp: Stamp) -> Self {
        let trail = VecDeque::from([(stamp, bounds)]);
        Self { bounds, rest: bounds, rested_at: stamp, ways: vec![], trail, away_since: None }
    }

    /// The way that it is on.
    pub fn way(&self) -> Option<&Way> {
        self.ways.last().filter(|way| way.end.is_none())
    }

    pub fn is_moving(&self) -> bool {
        self.way().is_some()
    }

    /// Whether it is moving, or has just been seen away from its rest.
    pub fn is_astir(&self) -> bool {
        self.is_moving() || self.away_since.is_some()
    }

    pub fn side(&self) -> f32 {
        self.rest.mean_side()
    }

    pub fn last_sighting(&self) -> (Stamp, Bounds) {
        self.trail.back().copied().unwrap_or((self.rested_at, self.rest))
    }

    /// In pixels a second, at its last sighting.
    pub fn velocity(&self) -> Point {
        let (now, bounds) = self.last_sighting();
        let earlier = self.trail.iter().rfind(|(then, _)| now.seconds_since(*then) >= VELOCITY_SECONDS);
        let Some(&(then, before)) = earlier.or(self.trail.front()).filter(|(then, _)| *then < now) else {
            return Point::default();
        };
        (bounds.centre - before.centre) * (1.0 / now.seconds_since(then) as f32)
    }

    /// How far it has surely gone since a time, or since its first sighting that is still kept.
    pub fn shift_since(&self, stamp: Stamp) -> Point {
        self.bounds_at(stamp).shift_to(self.last_sighting().1)
    }

    /// Its box at a time, or at its first sighting that is still kept.
    pub fn bounds_at(&self, stamp: Stamp) -> Bounds {
        let earlier = self.trail.iter().rfind(|(then, _)| *then <= stamp).or(self.trail.front());
        earlier.map_or(self.last_sighting().1, |(_, bounds)| *bounds)
    }

    /// The first of its last sightings, all of which show it where it is.
    pub fn still_since(&self) -> Stamp {
        let (now, bounds) = self.last_sighting();
        let jitter = (STILL * self.side()).max(JITTER_PX);
        // What slides behind something has one edge that stands, so the centre must stand too.
        let is_there = |(_, before): &&(Stamp, Bounds)| {
            before.shift_to(bounds).length() <= jitter && before.centre.distance(bounds.centre) <= 2.5 * jitter
        };
        self.trail.iter().rev().take_while(is_there).last().map_or(now, |(then, _)| *then)
    }

    pub fn still_seconds(&self) -> f64 {
        self.last_sighting().0.seconds_since(self.still_since())
    }

    pub fn has_paused(&self) -> bool {
        self.still_seconds() >= SHORTEST_REST_SECONDS
    }

    /// Whether it has been still for long enough to be resting, if no hand holds it.
    pub fn has_stopped(&self) -> bool {
        let (_, bounds) = self.last_sighting();
        let is_far = |(_, before): &&(Stamp, Bounds)| before.shift_to(bounds).length() > APPROACH * self.side();
        let approach = self.trail.iter().rfind(is_far).map(|(then, _)| self.still_since().seconds_since(*then));
        let needed = approach.unwrap_or(f64::INFINITY).clamp(SHORTEST_REST_SECONDS, LONGEST_REST_SECONDS);
        self.still_seconds() >= needed
    }

    pub fn see(&mut self, bounds: Bounds, stamp: Stamp) {
        self.trail.push_back((stamp, bounds));
        self.trail.retain(|(then, _)| stamp.seconds_since(*then) <= TRAIL_SECONDS);
        let is_away = self.is_away(bounds);
        if !is_away && self.way().is_some_and(|way| !way.was_seen) && self.bounds.gap(bounds) > 0.0 {
            // The hand has gone without it.
            self.ways.pop();
        }
        self.bounds = bounds;
        if let Some(way) = self.ways.last_mut().filter(|way| way.end.is_none()) {
            way.was_seen |= is_away;
            way.was_whole |= bounds.area() >= WHOLE_AREA * way.from.area() && !way.from.contains(bounds.centre);
        } else if is_away {
            let since = *self.away_since.get_or_insert(stamp);
            if stamp.seconds_since(since) >= LEAVING_SECONDS {
                self.set_off(since, true);
            }
        } else {
            self.away_since = None;
            // Part of its box, where it stood, is the object behind something and not the object elsewhere.
            if self.rest.grown(0.15 * self.side()).encloses(bounds) {
                self.bounds = self.rest;
            }
        }
        self.extend_way();
    }

    fn is_away(&self, bounds: Bounds) -> bool {
        self.rest.shift_to(bounds).length() > (AWAY * self.side()).max(2.0 * JITTER_PX)
    }

    /// It is out of sight, in a hand that has gone this far.
    pub fn carry(&mut self, step: Point, stamp: Stamp) {
        self.bounds.centre = self.bounds.centre + step;
        if !self.is_moving() && self.is_away(self.bounds) {
            self.set_off(stamp, false);
        }
        self.extend_way();
    }

    /// It has been out of sight since `left`, and has turned up elsewhere. `sightings` are those of that place.
    pub fn resume(&mut self, sightings: Self, left: Stamp) {
        self.trail.extend(sightings.trail);
        self.bounds = sightings.bounds;
        if !self.is_moving() && self.is_away(self.bounds) {
            self.set_off(left, true);
        }
        self.extend_way();
    }

    /// It has been at its rest all along, where `sightings` show it.
    pub fn take_back_its_way(&mut self, sightings: Self) {
        self.ways.pop_if(|way| way.end.is_none());
        self.trail = sightings.trail;
        self.bounds = self.rest;
    }

    /// It has been at its rest all along, and only the camera has moved.
    pub fn stay(&mut self) {
        self.take_back_its_way(Self::new(self.rest, self.last_sighting().0));
        self.away_since = None;
    }

    /// It was only taken to have come to rest, and has gone on out of sight.
    pub fn take_back_its_rest(&mut self) {
        if let Some(way) = self.ways.last_mut() {
            way.end = None;
        }
    }

    fn set_off(&mut self, began: Stamp, was_seen: bool) {
        if self.ways.len() == REMEMBERED_TRIPS {
            self.ways.remove(0);
        }
        let from = self.rest;
        self.ways.push(Way {
            began,
            from,
            farthest: from.centre,
            end: None,
            is_vacated: false,
            was_seen,
            was_whole: false,
        });
        self.away_since = None;
    }

    fn extend_way(&mut self) {
        if let Some(way) = self.ways.last_mut().filter(|way| way.end.is_none())
            && way.from.centre.distance(self.bounds.centre) > way.from.centre.distance(way.farthest)
        {
            way.farthest = self.bounds.centre;
        }
    }

    /// It rests where it is believed to be, and has since `stamp`.
    pub fn settle(&mut self, stamp: Stamp) {
        if !self.is_moving() {
            self.set_off(stamp, true);
        }
        if let Some(way) = self.ways.last_mut() {
            self.rested_at = stamp.max(way.began + Stamp::INSTANT);
            way.end = Some((self.rested_at, self.bounds.centre));
        }
        self.rest = self.bounds;
    }

    /// It stands in full view. Its rest may have been taken while it was half hidden, or boxed with the hand.
    pub fn correct_rest(&mut self) {
        let (_, seen) = self.last_sighting();
        let margin = (STILL * seen.mean_side()).max(JITTER_PX);
        let was_hidden = seen.grown(margin).encloses(self.rest) && seen.area() > UNCOVERED_AREA * self.rest.area();
        if was_hidden && !self.is_astir() && self.has_paused() {
            self.rest = seen;
            self.bounds = seen;
            if let Some((_, to)) = self.ways.last_mut().and_then(|way| way.end.as_mut()) {
                *to = seen.centre;
            }
        }
    }

    /// It rests where it was last seen, and nothing is known of how it got there.
    pub fn restart(&mut self) {
        let (stamp, bounds) = self.last_sighting();
        *self = Self { rested_at: self.rested_at, ..Self::new(bounds, stamp) };
    }

    /// It is where its cover is, and makes no trips of its own.
    pub fn follow(&mut self, cover: &Self) {
        self.bounds.centre = cover.bounds.centre;
        self.rest.centre = cover.rest.centre;
        self.away_since = None;
    }

    /// As a window has them.
    pub fn trips(&self, to_picture: Similarity) -> Vec<Trip> {
        let trip = |way: &Way| Trip {
            began: way.began,
            from: to_picture.point(way.from.centre).into(),
            upright_aspect: way.from.height / way.from.width.max(1.0),
            farthest: to_picture.point(way.farthest).into(),
            to: to_picture.point(way.end.map_or(self.bounds.centre, |(_, to)| to)).into(),
            ended: way.end.map(|(ended, _)| ended),
            is_vacated: way.is_vacated,
        };
        self.ways.iter().map(trip).collect()
    }
}
