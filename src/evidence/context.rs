//! What a predicate is tried on, and the questions that several of them ask of it.

use gamma_bank::step::Step;
use gamma_world::{
    classes::{ClassTable, Role},
    geometry::{Bounds, Point, nearest},
    stamp::Stamp,
    window::{Detection, NoticeKind, Presence, Track, View, Window},
};

use crate::evidence::{Finding, Unmet};

/// In an object's sizes: a hand's box leaves out fingers and wrist, which may hide what is this near.
const HANDS_REACH: f32 = 0.5;
/// A thing that covers this share of an object's box may keep the detector from finding it.
const HIDING_SHARE: f32 = 0.25;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub classes: &'a ClassTable,
    pub tick_seconds: f64,
    /// The box of the work area, or else the whole frame.
    pub bench: Bounds,
    pub window: &'a Window,
    pub step: &'a Step,
    /// `None` in a demonstration.
    pub plan_step: Option<u32>,
    /// Whatever happened up to this stamp has already completed something.
    pub since: Stamp,
}

impl<'a> Context<'a> {
    /// The track of the object in one of the step's slots.
    pub(crate) fn track(&self, slot: &str) -> Result<&'a Track, Unmet> {
        let object = self.step.object(slot).ok_or_else(|| Unmet::False(format!("the step names no {slot}")))?;
        self.window.track_of(object).ok_or_else(|| Unmet::False(format!("no {object} has been seen")))
    }

    /// Holds if what came true at `stamp` has not completed an earlier step already.
    pub(crate) fn fresh(&self, stamp: Stamp, detail: String) -> Finding {
        if stamp > self.since {
            return Ok((stamp, detail));
        }
        Err(Unmet::False(format!("{detail}, but since before this step")))
    }

    /// Whether the operator says, in this window, that the step is done.
    pub(crate) fn is_confirmed(&self) -> bool {
        let mut notices = self.window.notices.iter().filter(|notice| Some(notice.plan_step) == self.plan_step);
        notices.any(|notice| notice.kind == NoticeKind::OperatorConfirmed)
    }

    pub(crate) fn has_become(&self, slot: &str, presence: Presence) -> Finding {
        let track = self.track(slot)?;
        let detail = format!("the {} is {}", track.at_rest(), track.presence);
        match track.presence {
            now if now == presence => self.fresh(track.presence_since, detail),
            Presence::Occluded => Err(Unmet::Unknown(detail)),
            _ => Err(Unmet::False(detail)),
        }
    }

    pub(crate) fn was_touched(&self, slot: &str) -> Finding {
        let track = self.track(slot)?;
        let untouched = || self.by_the_hand(format!("no hand has stopped at the {}", track.at_rest()));
        self.fresh(track.touched_at.ok_or_else(untouched)?, format!("the hand has been at the {}", track.class))
    }

    /// What a hand has not been seen to do is false only if a hand is in view.
    pub(crate) fn by_the_hand(&self, detail: String) -> Unmet {
        if self.views().any(|view| self.hand_near(view, Point::default()).is_some()) {
            return Unmet::False(detail);
        }
        Unmet::Unknown("no hand is in view".into())
    }

    /// The views whose boxes can be compared with the tracks: those since the camera last moved.
    pub(crate) fn views(&self) -> impl Iterator<Item = &'a View> + Clone {
        let moved_at = self.window.camera.moved_at;
        self.window.views.iter().filter(move |view| Some(view.stamp) >= moved_at)
    }

    /// The box of a track's class that is at its point in a view.
    pub(crate) fn box_of(&self, track: &Track, view: &View) -> Option<Bounds> {
        let alike = view.detections.iter().filter(|found| found.class == track.class).map(Detection::bounds);
        let distance = |bounds: &Bounds| bounds.centre.distance(track.point.into());
        nearest(alike, distance).filter(|bounds| distance(bounds) <= 0.6 * track.size)
    }

    /// Whether a hand, an arm or another thing that can be carried is at a track's place, in any view.
    pub(crate) fn has_something_in_front(&self, track: &Track) -> bool {
        let place = track.rest_bounds().at(track.point.into());
        let may_hide = |found: &Detection| match self.classes.role(&found.class) {
            Some(Role::Hand | Role::Arm) => found.bounds().gap(place) <= HANDS_REACH * track.size,
            Some(Role::Object | Role::Cover) => place.share_within(found.bounds()) >= HIDING_SHARE,
            _ => false,
        };
        let has_the_hand =
            |view| self.hand_near(view, place.centre).is_some_and(|hand| hand.gap(place) <= HANDS_REACH * track.size);
        self.views().any(|view| view.detections.iter().any(may_hide) || has_the_hand(view))
    }

    /// Whether it has just gone from the picture, too lately for its track to say why.
    pub(crate) fn has_just_lost(&self, track: &Track) -> bool {
        let shows_it = |view: &View| self.box_of(track, view).is_some();
        track.presence == Presence::Seen && self.views().any(shows_it) && !self.views().last().is_some_and(shows_it)
    }

    /// The hand that is nearest to a point. Where the joints say where the robot's is, it is that one.
    pub(crate) fn hand_near(&self, view: &View, point: Point) -> Option<Bounds> {
        let sample = nearest(&self.window.robot, |sample| sample.stamp.seconds_since(view.stamp).abs() as f32);
        if let Some(centre) = sample.and_then(|it| it.hand_point).filter(|_| self.window.camera.moved_at.is_none()) {
            return Some(Bounds { centre: centre.into(), height: 0.0, width: 0.0 });
        }
        nearest(view.hands(self.classes).into_iter().map(|hand| hand.bounds()), |hand| hand.distance(point))
    }

    /// The first new frame that shows what the frame before it did not. A demonstration's first frame counts as one.
    pub(crate) fn onset(&self, shows: impl Fn(&View) -> bool) -> Option<Stamp> {
        let opens_a_demonstration = self.plan_step.is_none() && self.window.tick.seq == 1;
        if opens_a_demonstration
            && let Some(first) = self.views().next()
            && shows(first)
        {
            return Some(first.stamp);
        }
        let mut pairs = self.views().zip(self.views().skip(1)).filter(|(_, later)| later.stamp > self.since);
        pairs.find(|(earlier, later)| !shows(earlier) && shows(later)).map(|(_, later)| later.stamp)
    }
}
