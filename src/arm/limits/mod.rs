//! What the arm may do. Speed and acceleration are scaled down to fit; a position or a place outside is refused.

mod acceleration;
mod position;
pub mod resistance;
mod stall;
mod tracking;
mod velocity;
mod workspace;

pub use acceleration::AccelerationLimit;
pub use position::{JointRange, LARGEST_ANGLE, PositionLimit};
pub use stall::{Stall, StallWatch};
pub use tracking::TrackingLimit;
pub use velocity::VelocityLimit;
pub use workspace::Workspace;

use crate::Joints;

/// Scales all joints alike, so that the path keeps its direction.
fn scaled_within(values: Joints, most: &Joints) -> Joints {
    let worst = largest_share(&values, most);
    values / worst.max(1.0)
}

fn largest_share(values: &Joints, most: &Joints) -> f64 {
    values.component_div(most).amax()
}

/// How far `value` is outside the range.
fn excess(value: f64, [low, high]: [f64; 2]) -> f64 {
    (low - value).max(value - high).max(0.0)
}

/// `to`, kept `margin` inside the range. If `from` is outside, it need not come back, but may go no further.
fn clamped_from(from: f64, to: f64, [low, high]: [f64; 2], margin: f64) -> f64 {
    let lowest = if from < low { from } else { low + margin };
    let highest = if from > high { from } else { high - margin };
    to.max(lowest).min(highest)
}
