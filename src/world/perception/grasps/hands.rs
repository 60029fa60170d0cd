//! Following each hand, a person's or a robot's, and what it stops at. Distances are in the object's sizes.

use std::collections::VecDeque;

use crate::{
    geometry::{Bounds, Point, nearest},
    perception::{frame::HandBox, tracklet::Tracklet},
    stamp::Stamp,
};

/// A hand is at an object within the first, and has left it past the second.
pub const AT: f32 = 0.5;
pub const LEFT: f32 = 1.0;
/// In `STEP_SECONDS`, a hand that closes on something moves by under 0.1, and one that passes over it by over 0.4.
const STOPPED: f32 = 0.25;
const STEP_SECONDS: f64 = 0.19;
/// A hand that has not been seen for this long is forgotten.
const FORGOTTEN_SECONDS: f64 = 1.0;
/// In this time it can put one thing down, or take up another.
const UNWATCHED_SECONDS: f64 = 0.45;
const TRAIL_SECONDS: f64 = 6.0;
/// A second box of a hand lies mostly within the first.
const SAME_HAND_SHARE: f32 = 0.6;
/// Or it touches the first, if both are so small that they only mark the point between the fingers.
const SAME_HAND_PX: f32 = 2.0;
const FINGERTIPS_PX: f32 = 16.0;
/// The side of the box that stands for the point between a robot's fingers, in pixels.
const POINT_SIDE: f32 = 6.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// Its place comes from the joints.
    Robot,
    Person,
    Unknown,
}

pub struct Hand {
    pub id: u32,
    pub owner: Owner,
    /// Its sightings, oldest first. There is always one.
    trail: VecDeque<(Stamp, Bounds)>,
    pub bounds: Bounds,
    pub last_seen: Stamp,
    /// When it came into view, if it has never since been out of it for `UNWATCHED_SECONDS`.
    watched_since: Stamp,
    /// When it last turned up after frames that had missed it, and how far that was from where it had been.
    leap: Option<(Stamp, f32)>,
    /// From the sighting before. It is nothing if the last frame has not shown the hand.
    pub step: Point,
    /// The track that it has stopped at and not left, and where it stopped.
    pub contact: Option<(u32, Point)>,
}

impl Hand {
    /// Its box at a time, or at its first sighting that is still kept.
    pub fn bounds_at(&self, stamp: Stamp) -> Bounds {
        let earlier = self.trail.iter().rfind(|(then, _)| *then <= stamp).or(self.trail.front());
        earlier.map_or(self.bounds, |(_, bounds)| *bounds)
    }

    /// Whether it has been in view from one time to another, but for moments.
    pub fn was_watched(&self, from: Stamp, to: Stamp) -> bool {
        self.watched_since <= from && to.seconds_since(self.last_seen) < UNWATCHED_SECONDS
    }

    /// How far it has gone unseen at a stretch since a time, in pixels.
    pub fn leap_since(&self, stamp: Stamp) -> f32 {
        self.leap.filter(|(at, _)| *at > stamp).map_or(0.0, |(_, length)| length)
    }

    /// In pixels, over the last `STEP_SECONDS` in which it was seen.
    fn pace(&self) -> Option<f32> {
        let is_early_enough = |(then, _): &&(Stamp, Bounds)| self.last_seen.seconds_since(*then) >= STEP_SECONDS;
        self.trail.iter().rfind(is_early_enough).map(|(_, before)| before.centre.distance(self.bounds.centre))
    }

    /// The nearest object within `sizes` of it. One that can be picked up wins over the fixture that it stands on.
    pub fn nearest_object(&self, sizes: f32, tracklets: &[Tracklet]) -> Option<usize> {
        let is_within = |it: &Tracklet| it.is_in_the_open() && self.bounds.distance(it.point()) <= sizes * it.size;
        nearest((0..tracklets.len()).filter(|&at| is_within(&tracklets[at])), |&at| {
            let it = &tracklets[at];
            self.bounds.centre.distance(it.point()) + if it.role.is_graspable() { 0.0 } else { it.size }
        })
    }

    fn note_contact(&mut self, stamp: Stamp, tracklets: &mut [Tracklet], is_full: bool) {
        let touched = self.contact.and_then(|(id, _)| tracklets.iter().find(|it| it.id == Some(id)));
        if touched.is_none_or(|it| self.bounds.distance(it.point()) > LEFT * it.size) {
            self.contact = None;
        }
        // Its own wrist may hide a hand just as it stops.
        let limit = if self.last_seen == stamp { STOPPED } else { 2.0 * STOPPED };
        // On its way down, a hand may pause in front of one object and then stop at the next.
        let may_change = self.contact.is_none() || !is_full && self.last_seen == stamp;
        if may_change
            && let Some(object) = self.nearest_object(AT, tracklets).map(|at| &mut tracklets[at])
            && let Some(id) = object.id
            && self.contact.is_none_or(|(touched, _)| touched != id)
            && self.pace().is_some_and(|pace| pace <= limit * object.size)
        {
            object.touched_at = Some(stamp);
            self.contact = Some((id, self.bounds.centre));
        }
    }
}

#[derive(Default)]
pub struct Hands {
    pub all: Vec<Hand>,
    last_id: u32,
    last_frame: Stamp,
}

impl Hands {
    pub fn get(&self, id: u32) -> Option<&Hand> {
        self.all.iter().find(|hand| hand.id == id)
    }

    /// The hands that may be the robot's. If the joints say where that is, there is no other.
    pub fn robots(&self) -> impl Iterator<Item = &Hand> {
        let is_known = self.all.iter().any(|hand| hand.owner == Owner::Robot);
        self.all.iter().filter(move |hand| hand.owner == if is_known { Owner::Robot } else { Owner::Unknown })
    }

    /// `detected` has the surest first. `robots` is the hand's place by the joints.
    pub fn follow(&mut self, stamp: Stamp, detected: &[HandBox], robots: Option<Point>) {
        let robots = robots.map(|centre| Bounds { centre, height: POINT_SIDE, width: POINT_SIDE });
        let mut boxes: Vec<Bounds> = robots.into_iter().collect();
        let mut owners = vec![Owner::Robot; boxes.len()];
        for &HandBox { bounds: found, is_a_persons } in detected {
            let is_the_same = |known: &Bounds| {
                found.share_within(*known).max(known.share_within(found)) > SAME_HAND_SHARE
                    || known.gap(found) <= SAME_HAND_PX && known.longer_side().max(found.longer_side()) <= FINGERTIPS_PX
            };
            if !boxes.iter().any(is_the_same) {
                boxes.push(found);
                owners.push(if is_a_persons { Owner::Person } else { Owner::Unknown });
            }
        }
        self.all.retain(|hand| stamp.seconds_since(hand.last_seen) <= FORGOTTEN_SECONDS);
        self.all.iter_mut().for_each(|hand| hand.step = Point::default());
        let mut unmatched: Vec<usize> = (0..boxes.len()).collect();
        // The nearest hand and box are paired first, and so on.
        loop {
            let unseen = (0..self.all.len()).filter(|&hand| self.all[hand].last_seen < stamp);
            let pairs = unseen.flat_map(|hand| unmatched.iter().map(move |&found| (hand, found)));
            let fitting = pairs.filter(|&(hand, found)| self.all[hand].owner == owners[found]);
            let apart = |&(hand, found): &(usize, usize)| self.all[hand].bounds.centre.distance(boxes[found].centre);
            let Some((hand, found)) = nearest(fitting, apart) else { break };
            unmatched.retain(|other| *other != found);
            let hand = &mut self.all[hand];
            hand.step = boxes[found].centre - hand.bounds.centre;
            hand.bounds = boxes[found];
            if hand.last_seen < self.last_frame {
                hand.leap = Some((stamp, hand.step.length()));
            }
            if stamp.seconds_since(hand.last_seen) >= UNWATCHED_SECONDS {
                hand.watched_since = stamp;
            }
            hand.last_seen = stamp;
            hand.trail.push_back((stamp, hand.bounds));
            hand.trail.retain(|(then, _)| stamp.seconds_since(*then) <= TRAIL_SECONDS);
        }
        for found in unmatched {
            self.last_id += 1;
            self.all.push(Hand {
                id: self.last_id,
                owner: owners[found],
                trail: VecDeque::from([(stamp, boxes[found])]),
                bounds: boxes[found],
                last_seen: stamp,
                watched_since: stamp,
                leap: None,
                step: Point::default(),
                contact: None,
            });
        }
        self.last_frame = stamp;
    }

    /// `full` has the hands that hold something.
    pub fn note_contacts(&mut self, stamp: Stamp, tracklets: &mut [Tracklet], full: &[u32]) {
        for hand in &mut self.all {
            hand.note_contact(stamp, tracklets, full.contains(&hand.id));
        }
    }
}
