//! How fast each joint's speed may change.

use super::{largest_share, scaled_within};
use crate::Joints;

/// The share of the limit that an approach plans on. The rest makes up for the cycle that passes before it acts.
const APPROACH: f64 = 0.7;

#[derive(Clone, Debug)]
pub struct AccelerationLimit(pub Joints);

impl AccelerationLimit {
    /// The velocity on the way from `present` to `wanted` that `seconds` allow.
    pub fn scaled(&self, present: &Joints, wanted: &Joints, seconds: f64) -> Joints {
        present + scaled_within(wanted - present, &(&self.0 * seconds))
    }

    /// Slows `velocity` to one that can stop within `way`.
    pub fn stopping_within(&self, velocity: Joints, way: &Joints) -> Joints {
        scaled_within(velocity, &self.0.zip_map(way, |most, way| (2.0 * APPROACH * most * way.abs()).sqrt().max(1e-9)))
    }

    pub fn seconds_to_stop(&self, velocity: &Joints) -> f64 {
        largest_share(velocity, &self.0)
    }
}
