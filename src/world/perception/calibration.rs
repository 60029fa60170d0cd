//! Holding a camera's calibration against its pictures. One that dates from before a knock would misplace the hand.

use crate::{geometry::Point, window::Detection};

/// It is judged once so many frames have shown a hand.
const ENOUGH_FRAMES: u32 = 15;
/// It is refuted if fewer than this share of them have a hand at the point. The others may show only a person's.
const AGREEING_SHARE: f32 = 0.1;
/// In the mean side of a hand's box, which often leaves out the fingertips.
const FINGERS: f32 = 0.5;

#[derive(Default)]
pub struct CalibrationCheck {
    frames: u32,
    agreeing: u32,
}

impl CalibrationCheck {
    /// `point` is where the calibration puts the hand in a frame, and `hands` are those detected in it.
    pub fn handle(&mut self, point: Point, hands: &[&Detection]) {
        if hands.is_empty() || self.is_refuted() {
            return;
        }
        let is_there = |hand: &&Detection| hand.bounds().distance(point) <= FINGERS * hand.bounds().mean_side();
        self.frames += 1;
        self.agreeing += u32::from(hands.iter().any(is_there));
    }

    pub fn is_refuted(&self) -> bool {
        self.frames >= ENOUGH_FRAMES && (self.agreeing as f32) < AGREEING_SHARE * self.frames as f32
    }
}
