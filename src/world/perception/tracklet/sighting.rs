//! An object with a box: when it is believed to be in view, and when to rest.

use super::{BELIEVED_SECONDS, GONE_SECONDS, NEW_SECONDS, Streak, Tracklet};
use crate::{geometry::Bounds, perception::frame::Frame, stamp::Stamp, window::Presence};

/// Fingers take about this long to open, and what they have let go begins to fall, roll or topple within it.
const SETTLING_SECONDS: f64 = 0.35;

impl Tracklet {
    pub fn see(&mut self, bounds: Bounds, frame: &Frame) {
        let was_moving = self.is_moving();
        self.course.see(bounds, frame.stamp);
        Streak::extend(&mut self.seen, frame.stamp);
        self.end_absence();
        if Streak::lasts(self.seen, BELIEVED_SECONDS, frame.stamp) || self.presence == Presence::Occluded {
            self.come_into_view(frame.stamp);
        }
        if self.is_moving() && !was_moving {
            self.look_at_origin = self.look.take();
        }
    }

    /// It has turned up where it was not expected, as `newcomer`.
    pub fn find_again(&mut self, newcomer: Self) {
        let left = self.unseen.map_or(newcomer.first_seen, |it| it.since);
        self.course.resume(newcomer.course, left);
        self.seen = newcomer.seen;
        self.end_absence();
        self.look = newcomer.look;
        self.is_under_a_standing_cover = false;
        self.come_into_view(newcomer.first_seen);
    }

    /// It has never left its place, where it shows again as `newcomer`. What went away was a part of the arm.
    pub fn stay_as(&mut self, newcomer: Self) {
        self.course.take_back_its_way(newcomer.course);
        self.seen = newcomer.seen;
        self.let_go_at = None;
        self.look = newcomer.look;
        self.end_absence();
        self.come_into_view(newcomer.first_seen);
    }

    /// The camera has moved by an unknown amount, and this is where the object shows now.
    pub fn relocate(&mut self, bounds: Bounds, stamp: Stamp) {
        self.course.see(bounds, stamp);
        self.course.restart();
        self.look = None;
        self.look_at_origin = None;
    }

    /// At a phase's first frame, on which a subgoal is due. Nothing is waited for.
    pub fn believe_at_once(&mut self, stamp: Stamp) {
        if self.is_seen() {
            self.come_into_view(stamp);
            if self.course.is_astir() {
                self.settle(stamp);
            }
        } else if self.vacant.is_some() && (self.presence == Presence::Occluded || self.is_moving()) {
            self.set_presence(Presence::Gone, stamp);
        }
    }

    /// For an object that no hand holds. One that has just been let go need only show that it does not fall.
    pub fn come_to_rest(&mut self, stamp: Stamp) {
        match self.let_go_at {
            Some(let_go) => {
                let waited = stamp.seconds_since(let_go);
                let stands = waited >= SETTLING_SECONDS && self.course.still_seconds() >= BELIEVED_SECONDS;
                let is_hidden = waited >= GONE_SECONDS && self.presence == Presence::Occluded && self.vacant.is_none();
                if self.is_seen() && stands || is_hidden {
                    self.settle(let_go);
                    self.has_landed_unseen = is_hidden;
                }
            }
            None if self.is_moving() && self.is_seen() && self.course.has_stopped() => {
                self.settle(self.course.still_since());
            }
            None => {}
        }
    }

    fn come_into_view(&mut self, stamp: Stamp) {
        if self.presence == Presence::Covered {
            // A false box on the cover may have taken the place of the cover's own.
            if self.is_under_a_standing_cover && !Streak::lasts(self.seen, NEW_SECONDS, self.last_seen()) {
                return;
            }
            // Wherever a cover leaves it, it has made no trip of its own.
            self.course.restart();
            self.glimpsed_from = self.cover.map(|cover| (cover, self.presence_since));
        }
        if Streak::lasts(self.seen, NEW_SECONDS, self.last_seen()) {
            self.glimpsed_from = None;
        }
        self.set_presence(Presence::Seen, stamp);
    }

    fn end_absence(&mut self) {
        self.unseen = None;
        self.vacant = None;
        self.is_behind_an_arm = false;
        self.passed_over_by.clear();
        self.has_landed_unseen = false;
        self.fell_into = None;
        self.is_out_of_the_picture = false;
        self.may_have_been_taken = false;
    }

    fn settle(&mut self, stamp: Stamp) {
        self.course.settle(stamp);
        self.let_go_at = None;
        self.look = None;
    }
}
