//! How fast each joint may turn.

use super::{largest_share, scaled_within};
use crate::Joints;

#[derive(Clone, Debug)]
pub struct VelocityLimit(pub Joints);

impl VelocityLimit {
    pub fn scaled(&self, velocity: Joints) -> Joints {
        scaled_within(velocity, &self.0)
    }

    /// The least time that this way takes.
    pub fn seconds_for(&self, way: &Joints) -> f64 {
        largest_share(way, &self.0)
    }
}
