//! One grasp, with what the tracker keeps of it besides what a window shows.

use super::hands::{Hand, Owner};
use crate::{
    geometry::{Bounds, Point},
    perception::tracklet::Tracklet,
    stamp::Stamp,
    window::{Grasp, Sense},
};

/// A hand that pushes is behind the object. This is the cosine of the widest angle at which it still is.
const BEHIND: f32 = 0.6;
/// In the object's mean side: a shorter way has no direction to speak of.
const SHORTEST_WAY: f32 = 0.3;
/// In its mean side: more than a box jitters by, so what rises this far after its release is off its support.
const STUCK_CLIMB: f32 = 0.2;

pub struct Holding {
    pub grasp: Grasp,
    /// The hand that was last seen with the object.
    pub hand: Option<u32>,
    /// Whether that hand was out of its reach as the object was last seen.
    pub is_out_of_reach: bool,
    /// Whether the hand is a person's.
    pub is_a_persons: bool,
    /// The object's box as it was taken, and where the hand was then.
    pub taken: Option<(Bounds, Option<Point>)>,
    /// How far the nearest arm was from the object as that paused.
    pub arm_at_pause: Option<f32>,
    /// Since when each frame has spoken for a release.
    pub loose_since: Option<Stamp>,
    /// The object's box as the robot's fingers opened, and where the hand was then.
    pub released: Option<(Bounds, Point)>,
}

impl Holding {
    pub fn new(sensed_by: Sense, began: Stamp) -> Self {
        let grasp = Grasp {
            sensed_by,
            track: None,
            began,
            rise: None,
            travel: 0.0,
            climb: 0.0,
            is_a_push: false,
            ended: None,
            slipped: false,
        };
        Self {
            grasp,
            hand: None,
            is_out_of_reach: false,
            is_a_persons: false,
            taken: None,
            arm_at_pause: None,
            loose_since: None,
            released: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.grasp.ended.is_none()
    }

    pub fn is_of(&self, tracklet: &Tracklet) -> bool {
        tracklet.id.is_some() && self.grasp.track == tracklet.id
    }

    pub fn take(&mut self, object: &Tracklet, hand: Option<&Hand>) {
        let stopped_at = hand.and_then(|hand| hand.contact).filter(|(touched, _)| Some(*touched) == object.id);
        self.grasp = Grasp { track: object.id, travel: 0.0, climb: 0.0, is_a_push: true, ..self.grasp };
        self.hand = hand.map(|hand| hand.id);
        self.is_a_persons = hand.is_some_and(|hand| hand.owner == Owner::Person);
        self.taken = Some((object.course.rest, stopped_at.map(|(_, place)| place)));
    }

    /// Whether the object has risen with the open fingers, and is still at them.
    pub fn has_stuck(&self, object: &Tracklet, hand: &Hand) -> bool {
        let Some((from, hand_from)) = self.released else { return false };
        let climb = -from.shift_to(object.course.bounds).row;
        let hands_climb = hand_from.row - hand.bounds.centre.row;
        climb >= STUCK_CLIMB * from.mean_side()
            && (hands_climb - climb).abs() <= climb
            && hand.bounds.gap(object.course.bounds) == 0.0
    }

    /// Measures its way up to a frame that shows the object.
    pub fn measure(&mut self, object: &Tracklet, hand: Option<&Hand>) {
        let Some((from, hand_from)) = self.taken else { return };
        let (_, bounds) = object.course.last_sighting();
        let shift = from.shift_to(bounds);
        let grasp = &mut self.grasp;
        grasp.climb = grasp.climb.max(-shift.row);
        grasp.travel = grasp.travel.max(shift.length());
        if !object.is_moving() {
            return;
        }
        // The fingers may hide most of the object, and the box of the rest moves less than it does.
        if let Some((hand, from)) = hand.zip(hand_from).filter(|_| !self.is_out_of_reach) {
            grasp.travel = grasp.travel.max(hand.bounds.centre.distance(from));
        }
        if shift.length() >= SHORTEST_WAY * from.mean_side() {
            let is_behind = |hand: &Hand| {
                let to_object = bounds.centre - hand.bounds.centre;
                to_object.dot(shift) > BEHIND * to_object.length() * shift.length()
                    && !bounds.grown(-0.2 * bounds.mean_side()).contains(hand.bounds.centre)
            };
            // Fingers that have closed on it are not behind it, unless the picture shows so.
            let is_only_felt = grasp.sensed_by == Sense::Robot && self.hand.is_none();
            grasp.is_a_push &= !is_only_felt && hand.is_none_or(is_behind);
        }
    }
}
