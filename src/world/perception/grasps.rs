//! What the hand holds: from the gripper's width where there is one, and from pixels otherwise.

use std::{collections::VecDeque, time::Duration};

use super::{
    fingers::{FingerEvent, Fingers},
    handling::Handling,
    tracklet::{FRAMES_TO_BELIEVE, Tracklet},
};
use crate::{
    geometry::{Bounds, Point, nearest},
    stamp::Stamp,
    window::{Grasp, Presence, RobotSample, Sense},
};

/// More than can be waiting for the bank at once.
const REMEMBERED: usize = 4;
/// In the object's sizes: the hand is at it within the first, and has left it past the second.
const AT: f32 = 0.5;
const LEFT: f32 = 1.0;
/// Less will do for one that was carried, and is seen to stand still.
const LEFT_STANDING: f32 = 0.6;
/// A hand that closes on something moves by under 0.1 sizes a frame, and one that passes over it by more than 0.4.
const STOPPED: f32 = 0.25;
/// How long before the fingers stall the hand may have hidden the object.
const APPROACH: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Grasps {
    /// Oldest first. Only the last can be open.
    all: VecDeque<Grasp>,
    fingers: Fingers,
    pub handling: Handling,
    /// The last that was reported.
    height: Option<f64>,
    /// The hand's height as the open grasp began.
    taken_at_height: Option<f64>,
    /// Where the hand was as it last stopped at an object.
    stopped_at: Option<Point>,
    /// In the last frame.
    hand: Option<Bounds>,
    step: Option<Point>,
    /// Where the hand was as its object was last seen.
    seen_at: Point,
    /// The track that the hand has stopped at and not left, and the last frame in which it was there.
    contact: Option<(u32, Stamp)>,
}

impl Grasps {
    pub fn recent(&self) -> Vec<Grasp> {
        self.all.iter().cloned().collect()
    }

    pub fn holds(&self, tracklet: &Tracklet) -> bool {
        tracklet.id.is_some()
            && self.all.back().is_some_and(|grasp| grasp.ended.is_none() && grasp.track == tracklet.id)
    }

    fn open(&mut self) -> Option<&mut Grasp> {
        self.all.back_mut().filter(|grasp| grasp.ended.is_none())
    }

    fn begin(&mut self, sensed_by: Sense, track: Option<u32>, began: Stamp) {
        if self.all.len() == REMEMBERED {
            self.all.pop_front();
        }
        self.all.push_back(Grasp { sensed_by, track, began, rise: None, travel: 0.0, ended: None, slipped: false });
    }

    pub fn end_phase(&mut self, stamp: Stamp) {
        if let Some(grasp) = self.open() {
            grasp.ended = Some(stamp);
        }
        (self.hand, self.contact, self.stopped_at) = (None, None, None);
    }

    pub fn handle_sample(&mut self, sample: &RobotSample, tracklets: &mut [Tracklet]) {
        let height = sample.hand.map(|hand| hand.position.z).or(self.height);
        self.height = height;
        let event = sample.gripper_width.and_then(|width| self.fingers.handle(sample.stamp, width));
        match event {
            Some(FingerEvent::Stalled(since)) => {
                self.begin(Sense::Robot, None, since);
                self.taken_at_height = height;
                self.bind(tracklets);
            }
            Some(FingerEvent::Missed) => {
                self.begin(Sense::Robot, None, sample.stamp);
                self.end(sample.stamp, true, tracklets);
            }
            Some(ending) => self.end(sample.stamp, ending == FingerEvent::Slipped, tracklets),
            None => {}
        }
        let rise = height.zip(self.taken_at_height).map(|(now, then)| (now - then) as f32);
        if let Some((grasp, rise)) = self.open().zip(rise) {
            grasp.rise = Some(grasp.rise.unwrap_or(0.0).max(rise));
        }
        if let Some(width) = sample.gripper_width {
            self.handling.handle_fingers(sample.stamp, event, width, sample.hand);
        }
        if let Some(pose) = sample.hand {
            let held = self.open().and_then(|grasp| grasp.track);
            self.handling.handle_hand(sample.stamp, pose, held, self.hand.map(|it| it.centre.into()));
        }
    }

    fn end(&mut self, stamp: Stamp, slipped: bool, tracklets: &mut [Tracklet]) {
        if let Some(held) = tracklets.iter_mut().find(|it| self.holds(it)).filter(|_| !slipped) {
            held.settle_here(stamp);
        }
        if let Some(grasp) = self.open() {
            (grasp.ended, grasp.slipped) = (Some(stamp), slipped);
        }
    }

    /// Moves the held object with the hand, before a frame is matched.
    pub fn carry(&self, hand: Option<Bounds>, tracklets: &mut [Tracklet]) {
        if let Some((now, before)) = hand.zip(self.hand)
            && let Some(held) = tracklets.iter_mut().find(|it| self.holds(it))
        {
            // From pixels, a release shows only once the hand is some way off.
            held.carry(now.centre - before.centre, !self.fingers.are_sensed());
        }
    }

    pub fn handle_view(&mut self, hand: Option<Bounds>, stamp: Stamp, tracklets: &mut [Tracklet]) {
        let step = hand.zip(self.hand).map(|(now, before)| now.centre - before.centre);
        let has_slowed = |last: &Bounds| {
            let size = at_hand(*last, AT, tracklets.iter_mut()).map(|it| it.size);
            self.step.zip(size).is_some_and(|(step, size)| step.length() <= 2.0 * STOPPED * size)
        };
        match (hand, self.hand.filter(|_| self.contact.is_none()).filter(has_slowed)) {
            (Some(hand), _) => self.follow_contact(hand, step, stamp, tracklets),
            // Its own wrist may hide it just as it stops.
            (None, Some(last)) => self.follow_contact(last, Some(Point::default()), stamp, tracklets),
            (None, None) => {}
        }
        (self.hand, self.step) = (hand, step);
        self.bind(tracklets);
        let held = tracklets.iter().find(|it| self.holds(it));
        let hand_travel = hand.zip(self.stopped_at).map(|(now, then)| now.centre.distance(then));
        if let Some((held, grasp)) = held.filter(|held| held.seen > 0).zip(self.open()) {
            // The fingers may hide most of the object, and the box of the rest moves less than it does.
            let hand_travel = hand_travel.filter(|_| held.moving).unwrap_or(0.0);
            grasp.travel = grasp.travel.max(held.point.distance(held.rest.centre)).max(hand_travel);
        }
    }

    fn follow_contact(&mut self, hand: Bounds, step: Option<Point>, stamp: Stamp, tracklets: &mut [Tracklet]) {
        let touched = self.contact.and_then(|(id, last)| Some((tracklets.iter().find(|it| it.id == Some(id))?, last)));
        if let Some((object, last)) = touched {
            let sees_grasps = !self.fingers.are_sensed() && object.role.is_graspable();
            let left = if self.holds(object) && object.is_seen_still() { LEFT_STANDING } else { LEFT };
            let stands = step.is_some_and(|step| step.length() <= STOPPED * object.size);
            self.seen_at = if object.seen > 0 { hand.centre } else { self.seen_at };
            // A hand that stays where it is hides nothing new, so what goes out of sight has fallen.
            let has_fallen = self.holds(object)
                && object.unseen == FRAMES_TO_BELIEVE + 1
                && hand.centre.distance(self.seen_at) <= AT * object.size;
            if hand.distance(object.point) <= left * object.size && !(sees_grasps && has_fallen) {
                self.contact = object.id.map(|id| (id, stamp));
                if sees_grasps && object.moving && self.open().is_none() {
                    self.begin(Sense::Pixels, object.id, object.touched_at.unwrap_or(stamp));
                }
                // On its way down, a hand may pause in front of one object and then stop at the next.
                let (touched, may_change) = (object.id, stands && self.open().is_none());
                if !may_change || at_hand(hand, AT, tracklets.iter_mut()).is_none_or(|nearest| nearest.id == touched) {
                    return;
                }
            } else if let Some(grasp) = self.open().filter(|grasp| grasp.sensed_by == Sense::Pixels) {
                grasp.ended = Some(last);
            }
        }
        let stopped_at = at_hand(hand, AT, tracklets.iter_mut());
        let stopped_at = stopped_at.filter(|it| step.is_some_and(|step| step.length() <= STOPPED * it.size));
        self.stopped_at = stopped_at.as_ref().map(|_| hand.centre);
        self.contact = stopped_at.and_then(|object| {
            object.touched_at = Some(stamp);
            Some((object.id?, stamp))
        });
    }

    /// Finds what the fingers have closed on: what is at the hand or, with no hand in view, what has left its place.
    fn bind(&mut self, tracklets: &mut [Tracklet]) {
        let hand = self.hand;
        let Some(grasp) = self.open().filter(|grasp| grasp.track.is_none()) else { return };
        let mut graspable = tracklets.iter_mut().filter(|it| it.id.is_some() && it.role.is_graspable());
        let taken = match hand {
            Some(hand) => at_hand(hand, LEFT, graspable),
            None => {
                graspable.find(|it| it.moving || it.presence == Presence::Gone && it.last_seen + APPROACH > grasp.began)
            }
        };
        grasp.track = taken.and_then(|taken| taken.id);
    }
}

/// The nearest object within `sizes` of the hand. One that can be picked up wins over the fixture that it stands on.
fn at_hand<'a>(
    hand: Bounds,
    sizes: f32,
    tracklets: impl Iterator<Item = &'a mut Tracklet>,
) -> Option<&'a mut Tracklet> {
    let present = tracklets.filter(|it| it.id.is_some() && matches!(it.presence, Presence::Seen | Presence::Occluded));
    let within = present.filter(|it| hand.distance(it.point) <= sizes * it.size);
    nearest(within, |it| hand.centre.distance(it.point) + if it.role.is_graspable() { 0.0 } else { it.size })
}
