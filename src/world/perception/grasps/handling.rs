//! What the hand does while its fingers are closed: how far it goes, and how it tips what it holds.

use super::fingers::{FingerEvent, is_shut};
use crate::{
    geometry::{Pixel, Pose},
    space::{self, Vector},
    stamp::Stamp,
    window::{GripMotion, Tilt},
};

/// A drawer is pushed shut several picks after it was pulled.
const REMEMBERED: usize = 12;
/// GAMMA's figures, in degrees from the carry. The gap keeps a shaking hand from pouring twice.
pub const TILTED: f32 = 25.0;
const UPRIGHT: f32 = 10.0;

#[derive(Default)]
pub struct Handling {
    /// Oldest first. Only the last of each can be open.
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
