//! The box that the point between the fingers must stay in. The rest of the arm is not checked.

use k::Vector3;
use serde::Deserialize;

use super::{clamped_from, excess};

/// A motion is stopped this many metres short, as the hand's path bends between the points that are checked.
const MARGIN: f64 = 0.001;
/// A step is stopped this many metres short, so that the motion can reach its end.
const STEP_MARGIN: f64 = 0.003;

/// In metres, in the frame of the URDF's root.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workspace {
    x: [f64; 2],
    y: [f64; 2],
    z: [f64; 2],
}

impl Workspace {
    pub fn axes(&self) -> [(&'static str, [f64; 2]); 3] {
        [("x", self.x), ("y", self.y), ("z", self.z)]
    }

    pub fn check(&self, hand: &Vector3<f64>) -> Result<(), String> {
        self.check_within(hand, 0.0)
    }

    /// The hand may be `tolerance` metres outside.
    pub fn check_within(&self, hand: &Vector3<f64>, tolerance: f64) -> Result<(), String> {
        let is_inside = |at: f64, [low, high]: [f64; 2]| (low - tolerance..=high + tolerance).contains(&at);
        match self.axes().into_iter().zip(hand).find(|((_, range), at)| !is_inside(**at, *range)) {
            Some(((axis, [low, high]), at)) => {
                Err(format!("the hand would be at {axis} = {at:.3} m, outside the workspace's {low} to {high}"))
            }
            None => Ok(()),
        }
    }

    /// Where a step from `from` to `to` stops. It slides along an edge that it meets.
    pub fn stop_of(&self, from: &Vector3<f64>, to: &Vector3<f64>) -> Vector3<f64> {
        to.map_with_location(|axis, _, to| clamped_from(from[axis], to, self.axes()[axis].1, STEP_MARGIN))
    }

    /// A hand that is already outside may still come back.
    pub fn allows(&self, from: &Vector3<f64>, to: &Vector3<f64>) -> bool {
        let outside = |hand: &Vector3<f64>| -> f64 {
            self.axes()
                .into_iter()
                .zip(hand)
                .map(|((_, [low, high]), at)| excess(*at, [low + MARGIN, high - MARGIN]))
                .sum()
        };
        outside(to) <= outside(from)
    }
}
