//! What the hand does while its fingers are closed: how far it goes, and how it tips what it holds.

use super::fingers::{FingerEvent, is_shut};
use crate::{
    geometry::{Bounds, Pixel, Pose},
    space::{self, Vector},
    stamp::Stamp,
    window::{GripMotion, Tilt},
};

/// A drawer is pushed shut several picks after it was pulled.
const REMEMBERED: usize = 12;
/// GAMMA's figures, in degrees from the carry. The gap keeps a shaking hand from pouring twice.
pub const TILTED: f32 = 25.0;
const UPRIGHT: f32 = 10.0;
/// The same in the picture, as the factor by which a box's height over its width has changed. One side must also have
/// grown by `LONGER_SIDE`.
const TILTED_SHAPE: f32 = 1.5;
const UPRIGHT_SHAPE: f32 = 1.2;
const LONGER_SIDE: f32 = 1.25;
/// The shape of a smaller box is mostly the detector's jitter.
const SMALLEST_VESSEL_PX: f32 = 20.0;

#[derive(Default)]
pub struct Handling {
    /// Oldest first. Of the robot's own, only the last of each can be open.
    pub grip_motions: Vec<GripMotion>,
    pub tilts: Vec<Tilt>,
    holds_something: bool,
}

impl Handling {
    pub fn handle_fingers(&mut self, stamp: Stamp, event: Option<FingerEvent>, width: f64, hand: Option<Pose>) {
        if event.is_none() && (self.holds_something || is_shut(width)) {
            return;
        }
        self.let_go(stamp);
        self.holds_something = matches!(event, Some(FingerEvent::Stalled(_)));
        let have_closed = event.is_some_and(|it| it != FingerEvent::Opened);
        if have_closed && let Some(origin) = hand {
            remember(
                &mut self.grip_motions,
                GripMotion { track: None, began: stamp, origin, end: origin.position, ended: None },
            );
        }
    }

    /// `held` is the track in the fingers, and `seen` the hand's place in the last frame.
    pub fn handle_hand(&mut self, stamp: Stamp, hand: Pose, held: Option<u32>, seen: Option<Pixel>) {
        let Some(motion) = self.grip_motions.last_mut().filter(|it| it.ended.is_none()) else { return };
        motion.track = held;
        motion.end = hand.position;
        if !self.holds_something {
            return;
        }
        let Some(degrees) = lean(motion.origin, hand) else { return };
        match self.tilts.last_mut().filter(|it| it.ended.is_none()) {
            Some(tilt) if degrees <= UPRIGHT => tilt.ended = Some(stamp),
            Some(tilt) if degrees >= tilt.degrees => {
                tilt.degrees = degrees;
                tilt.over = seen.or(tilt.over);
            }
            None if degrees >= TILTED => {
                remember(&mut self.tilts, Tilt { track: held, began: stamp, degrees, over: seen, ended: None });
            }
            _ => {}
        }
    }

    /// With no pose: what is held shows its lean by the shape of its box. `taken` is that box as it was taken.
    pub fn handle_box(&mut self, stamp: Stamp, track: Option<u32>, taken: Bounds, now: Bounds) {
        if taken.mean_side() < SMALLEST_VESSEL_PX {
            return;
        }
        let (taller, wider) = (now.height / taken.height, now.width / taken.width);
        let change = (taller / wider).max(wider / taller);
        // That is the angle at which a round mouth would be so foreshortened.
        let degrees = (1.0 / change).acos().to_degrees().round();
        let over = Some(now.centre.into());
        match self.tilts.iter_mut().rfind(|it| it.track == track && it.ended.is_none()) {
            Some(tilt) if change <= UPRIGHT_SHAPE => tilt.ended = Some(stamp),
            Some(tilt) if degrees >= tilt.degrees => *tilt = Tilt { degrees, over, ..*tilt },
            // Fingers that hide a part of it change its box too, but never make a side longer.
            None if change >= TILTED_SHAPE && taller.max(wider) >= LONGER_SIDE => {
                remember(&mut self.tilts, Tilt { track, began: stamp, degrees, over, ended: None });
            }
            _ => {}
        }
    }

    /// What the picture shows to leave the hand while it leans never comes upright.
    pub fn handle_release(&mut self, track: Option<u32>) {
        self.tilts.retain(|it| it.track != track || it.ended.is_some());
    }

    /// What leaves the hand while it leans never comes upright.
    fn let_go(&mut self, stamp: Stamp) {
        if let Some(motion) = self.grip_motions.last_mut() {
            motion.ended.get_or_insert(stamp);
        }
        self.tilts.pop_if(|it| it.ended.is_none());
    }
}

fn remember<T>(all: &mut Vec<T>, new: T) {
    if all.len() == REMEMBERED {
        all.remove(0);
    }
    all.push(new);
}

/// A turn about the vertical spills nothing. Whole degrees are the same on every machine.
fn lean(taken: Pose, now: Pose) -> Option<f32> {
    let up = |pose: Pose| space::isometry(pose).rotation.inverse() * Vector::z();
    Some(up(taken).angle(&up(now)).to_degrees().round() as f32).filter(|it| it.is_finite())
}
