//! What each hand holds: from the gripper's width where there is one, and from pixels otherwise.

mod fingers;
mod handling;
mod hands;
mod holding;
mod seen;
mod sensed;

use std::collections::VecDeque;

pub use fingers::{FingerEvent, Fingers};
pub use handling::{Handling, TILTED};
use hands::{Hand, Hands};
use holding::Holding;

use super::{frame::Frame, tracklet::Tracklet};
use crate::{
    geometry::{Point, Similarity, nearest},
    stamp::Stamp,
    window::{Grasp, RobotSample, Sense},
};

/// More than can be waiting for the bank at once.
const REMEMBERED: usize = 8;
/// The fingers are known to have stalled some time after they did. The hand's heights are kept for longer than that.
const HEIGHTS_SECONDS: f64 = 1.0;
/// In an object's mean side: a hand that has gone this far unseen may have left it, and taken its neighbour.
const LEAP: f32 = 1.5;

#[derive(Default)]
pub struct Grasps {
    /// In the order in which they were found.
    all: Vec<Holding>,
    hands: Hands,
    fingers: Fingers,
    pub handling: Handling,
    /// The hand's recent heights, oldest first.
    heights: VecDeque<(Stamp, f64)>,
    /// Its height as the robot's open grasp began.
    lowest: Option<f64>,
    /// Its place by the joints, in the last sample.
    hand_point: Option<Point>,
    pub execution_start: Option<Stamp>,
}

impl Grasps {
    /// Those of a person who meddles in the execution are left out.
    pub fn recent(&self, to_picture: Similarity) -> Vec<Grasp> {
        let zoom = to_picture.zoom();
        let in_picture = |it: &Grasp| Grasp { travel: it.travel * zoom, climb: it.climb * zoom, ..*it };
        let is_meddling =
            |it: &Holding| it.is_a_persons && self.execution_start.is_some_and(|start| it.grasp.began >= start);
        self.all.iter().filter(|it| !is_meddling(it)).map(|it| in_picture(&it.grasp)).collect()
    }

    fn of(&self, tracklet: &Tracklet) -> Option<&Holding> {
        self.all.iter().find(|it| it.is_open() && it.is_of(tracklet))
    }

    pub fn holds(&self, tracklet: &Tracklet) -> bool {
        self.of(tracklet).is_some()
    }

    /// Whether it has been let go, but hangs between the open fingers.
    pub fn is_stuck(&self, tracklet: &Tracklet) -> bool {
        let Some(holding) = self.all.iter().rfind(|it| it.is_of(tracklet)) else { return false };
        let hand = holding.hand.and_then(|id| self.hands.get(id));
        tracklet.let_go_at.is_some() && tracklet.is_seen() && hand.is_some_and(|it| holding.has_stuck(tracklet, it))
    }

    /// How far the hand that holds it has gone since the last frame.
    pub fn step_of(&self, tracklet: &Tracklet) -> Option<Point> {
        Some(self.hands.get(self.of(tracklet).filter(|it| !it.is_out_of_reach)?.hand?)?.step)
    }

    /// Whether it is in a hand that cannot have changed it for another since it was last seen.
    pub fn is_in_a_watched_hand(&self, tracklet: &Tracklet, now: Stamp) -> bool {
        self.of(tracklet).is_some_and(|holding| {
            let hand = holding.hand.and_then(|id| self.hands.get(id));
            let since = tracklet.last_seen();
            let has_kept_it =
                |hand: &Hand| hand.was_watched(since, now) && hand.leap_since(since) < LEAP * tracklet.course.side();
            holding.grasp.sensed_by == Sense::Robot || hand.is_some_and(has_kept_it)
        })
    }

    fn add(&mut self, holding: Holding) {
        if self.all.len() >= REMEMBERED
            && let Some(oldest) = self.all.iter().position(|it| !it.is_open())
        {
            self.all.remove(oldest);
        }
        self.all.push(holding);
    }

    /// The object has not left its place after all, so the pixels have shown no grasp of it.
    pub fn take_back(&mut self, object: &Tracklet) {
        self.all.retain(|it| !(it.is_open() && it.is_of(object) && it.grasp.sensed_by == Sense::Pixels));
    }

    pub fn end_phase(&mut self, stamp: Stamp) {
        for holding in &mut self.all {
            holding.grasp.ended.get_or_insert(stamp);
        }
        self.hands = Hands::default();
    }

    pub fn handle_sample(&mut self, sample: &RobotSample, tracklets: &mut [Tracklet]) {
        let stamp = sample.stamp;
        self.hand_point = sample.hand_point.map(Point::from);
        self.heights.extend(sample.hand.map(|hand| (stamp, hand.position.z)));
        while self.heights.len() > 1 && stamp.seconds_since(self.heights[0].0) > HEIGHTS_SECONDS {
            self.heights.pop_front();
        }
        let event = sample.gripper_width.and_then(|width| self.fingers.handle(stamp, width));
        if let Some(event) = event {
            self.handle_fingers(event, stamp, tracklets);
        }
        let mut open = self.all.iter_mut().find(|it| it.is_open() && it.grasp.sensed_by == Sense::Robot);
        if let Some((holding, lowest)) = open.as_mut().zip(self.lowest)
            && let Some(&(_, height)) = self.heights.back()
        {
            holding.grasp.rise = Some(holding.grasp.rise.unwrap_or(0.0).max((height - lowest) as f32));
        }
        let held = open.and_then(|holding| holding.grasp.track);
        if let Some(width) = sample.gripper_width {
            self.handling.handle_fingers(stamp, event, width, sample.hand);
        }
        if let Some(pose) = sample.hand {
            let holder = self.all.last().and_then(|it| self.hands.get(it.hand?));
            let seen = holder.or(self.hands.robots().next()).map(|hand| hand.bounds.centre.into());
            // With no hand to be seen, what it holds shows where it is.
            let load = tracklets
                .iter()
                .find(|it| held.is_some() && it.id == held && it.is_seen() && self.hands.all.is_empty());
            self.handling.handle_hand(stamp, pose, held, seen.or(load.map(|it| it.point().into())));
        }
    }

    fn handle_fingers(&mut self, event: FingerEvent, stamp: Stamp, tracklets: &mut [Tracklet]) {
        match event {
            FingerEvent::Stalled(since) => {
                // A brisk hand is well on its way up by now.
                let first = self.heights.iter().rposition(|(then, _)| *then <= since).unwrap_or(0);
                self.lowest = self.heights.iter().skip(first).map(|(_, height)| *height).reduce(f64::min);
                let mut holding = Holding::new(Sense::Robot, since);
                sensed::bind(&mut holding, &self.hands, tracklets, stamp);
                self.add(holding);
            }
            FingerEvent::Missed => {
                let mut holding = Holding::new(Sense::Robot, stamp);
                holding.grasp.ended = Some(stamp);
                holding.grasp.slipped = true;
                self.add(holding);
            }
            FingerEvent::Opened | FingerEvent::Slipped => {
                let Some(holding) = self.all.iter_mut().rfind(|it| it.is_open()) else { return };
                holding.grasp.ended = Some(stamp);
                holding.grasp.slipped = event == FingerEvent::Slipped;
                if event == FingerEvent::Opened
                    && let Some(object) = tracklets.iter_mut().find(|it| holding.is_of(it))
                {
                    object.let_go_at = Some(stamp);
                    let hand = holding.hand.and_then(|id| self.hands.get(id));
                    holding.released = hand.map(|hand| (object.course.bounds, hand.bounds.centre));
                }
            }
        }
    }

    /// Before the frame's boxes are matched, as a held object goes with its hand.
    pub fn follow_hands(&mut self, frame: &Frame) {
        self.hands.follow(frame.stamp, &frame.hands, self.hand_point);
    }

    /// After they have been.
    pub fn handle_frame(&mut self, frame: &Frame, tracklets: &mut [Tracklet]) {
        let full: Vec<u32> = self.all.iter().filter(|it| it.is_open()).filter_map(|it| it.hand).collect();
        self.hands.note_contacts(frame.stamp, tracklets, &full);
        if !self.fingers.are_sensed() {
            self.begin_seen_grasps(tracklets, frame.stamp);
        }
        for holding in self.all.iter_mut().filter(|it| it.is_open()) {
            if holding.grasp.sensed_by == Sense::Robot {
                sensed::bind(holding, &self.hands, tracklets, frame.stamp);
                for unseen in tracklets.iter_mut().filter(|it| !it.is_seen()) {
                    unseen.may_have_been_taken |= holding.grasp.track.is_none() && unseen.role.is_graspable();
                }
            }
            let Some(at) = tracklets.iter().position(|it| holding.is_of(it)) else { continue };
            let may_have_stayed = tracklets.iter().any(|other| tracklets[at].may_have_stayed_as(other))
                || holding.grasp.sensed_by == Sense::Pixels && tracklets[at].may_have_stayed_behind_an_arm(frame);
            let object = &mut tracklets[at];
            if object.is_seen() && !may_have_stayed {
                holding.measure(object, holding.hand.and_then(|id| self.hands.get(id)));
                if let Some((taken, _)) = holding.taken.filter(|_| self.heights.is_empty()) {
                    self.handling.handle_box(frame.stamp, object.id, taken, object.course.last_sighting().1);
                }
            }
            if holding.grasp.sensed_by == Sense::Pixels && seen::has_ended(holding, object, &self.hands, frame) {
                holding.grasp.ended = Some(holding.loose_since.unwrap_or(frame.stamp));
                object.let_go_at = holding.grasp.ended;
                self.handling.handle_release(object.id);
            }
        }
    }

    /// A hand may carry more than it has taken, such as a peg's other end. What is nearest to it comes first.
    fn begin_seen_grasps(&mut self, tracklets: &[Tracklet], stamp: Stamp) {
        let is_free = |it: &&Tracklet| !self.holds(it) && !tracklets.iter().any(|bowl| seen::rides_in(it, bowl, stamp));
        let taken = tracklets.iter().filter(|it| it.is_moving()).filter(is_free);
        let taken = taken.filter_map(|object| Some((object, seen::carrier_of(object, &self.hands, stamp)?)));
        let Some((object, hand)) = nearest(taken, |(object, hand)| hand.bounds.centre.distance(object.point())) else {
            return;
        };
        // It begins after what the hand holds already and, as a second grasp on one way, where the first ended.
        let in_the_hand =
            self.all.iter().filter(|it| it.is_open() && it.hand == Some(hand.id)).map(|it| it.grasp.began);
        let ended = self.all.iter().filter(|it| it.is_of(object)).filter_map(|it| it.grasp.ended);
        let earliest = in_the_hand.chain(ended).max().unwrap_or_default() + Stamp::INSTANT;
        let mut holding = Holding::new(Sense::Pixels, object.course.way().map_or(stamp, |way| way.began).max(earliest));
        holding.take(object, Some(hand));
        self.add(holding);
    }
}
