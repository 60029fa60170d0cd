//! Where each joint may be.

use std::f64::consts::TAU;

use super::{clamped_from, excess};
use crate::Joints;

/// A motion is stopped this far short, as a joint that turns back within a cycle goes a little past both its ends.
const MARGIN: f64 = 0.002;
/// A step is stopped this far short, so that the motion can reach its end.
const STEP_MARGIN: f64 = 0.005;
/// A range that is this close to one turn is one: people write π as 3.14.
const ROUNDING: f64 = 0.02;
/// The range of a joint that may turn for ever. It is finite, so that it can be calculated with.
const ENDLESS: [f64; 2] = [-1e6, 1e6];
/// In radians. A larger number is no angle that a policy or a file can have meant.
pub const LARGEST_ANGLE: f64 = 13.0;

#[derive(Clone, Debug)]
pub struct JointRange {
    name: String,
    range: [f64; 2],
    /// Whether positions that differ by whole turns are the same.
    is_continuous: bool,
}

impl JointRange {
    /// A continuous joint whose range is one turn may be at any angle, and so has no end.
    pub fn new(name: &str, [low, high]: [f64; 2], is_continuous: bool) -> Self {
        let is_endless = is_continuous && (high - low - TAU).abs() < ROUNDING;
        Self { name: name.into(), range: if is_endless { ENDLESS } else { [low, high] }, is_continuous }
    }

    /// The joint's position, from what its driver reports, and from that reading with its wraps undone.
    pub fn position(&self, reported: f64, unwrapped: f64) -> f64 {
        let [low, high] = self.range;
        if !self.is_continuous {
            reported
        } else if high - low < TAU {
            self.nearest_turn(unwrapped, unwrapped)
        } else {
            unwrapped
        }
    }

    /// Of the positions in the range that are the same as `target`, the nearest to `from`. With none, `target`.
    fn nearest_turn(&self, target: f64, from: f64) -> f64 {
        let [low, high] = self.range;
        let (fewest, most) = (((low - target) / TAU).ceil(), ((high - target) / TAU).floor());
        if !self.is_continuous || fewest > most {
            return target;
        }
        target + TAU * ((from - target) / TAU).round().max(fewest).min(most)
    }
}

#[derive(Clone, Debug)]
pub struct PositionLimit(pub Vec<JointRange>);

impl PositionLimit {
    /// For each joint, -1 at its lowest and 1 at its highest, and close to 0 over most of the way between.
    pub fn nearness(&self, positions: &Joints) -> Joints {
        positions.map_with_location(|joint, _, at| {
            let [low, high] = self.0[joint].range;
            ((2.0 * at - low - high) / (high - low)).powi(5)
        })
    }

    pub fn check(&self, positions: &Joints) -> Result<(), String> {
        self.check_within(positions, 0.0)
    }

    /// Each joint may be `tolerance` radians past an end.
    pub fn check_within(&self, positions: &Joints, tolerance: f64) -> Result<(), String> {
        for (JointRange { name, range: [low, high], .. }, at) in self.0.iter().zip(positions) {
            if !(low - tolerance..=high + tolerance).contains(at) {
                return Err(format!("{name} would be at {at:.3}, outside {low} to {high}"));
            }
        }
        Ok(())
    }

    /// The same pose as `target`, with each continuous joint turned the short way from `from`.
    pub fn short_way_to(&self, target: &Joints, from: &Joints) -> Result<Joints, String> {
        for (JointRange { name, is_continuous, .. }, at) in self.0.iter().zip(target) {
            if *is_continuous && at.abs() > LARGEST_ANGLE {
                return Err(format!("{name} would be at {at:.3}, which is no angle in radians"));
            }
        }
        Ok(target.map_with_location(|joint, _, at| self.0[joint].nearest_turn(at, from[joint])))
    }

    /// Where a step from `from` to `to` stops.
    pub fn stop_of(&self, from: &Joints, to: &Joints) -> Joints {
        to.map_with_location(|joint, _, to| clamped_from(from[joint], to, self.0[joint].range, STEP_MARGIN))
    }

    /// A joint that is already outside may still come back.
    pub fn allows(&self, from: &Joints, to: &Joints) -> bool {
        self.0.iter().zip(from.iter().zip(to)).all(|(JointRange { range: [low, high], .. }, (from, to))| {
            let inner = [low + MARGIN, high - MARGIN];
            excess(*to, inner) <= excess(*from, inner)
        })
    }
}
