//! Straight lines of the hand, as joint positions. The whole line is checked before any of it is run.

use std::time::Duration;

use super::envelope::Envelope;
use crate::{Joints, space::Isometry};

/// Between two waypoints: metres, radians of the hand, and the least time. So the hand keeps under 0.25 m/s.
const STRIDE: (f64, f64, Duration) = (0.01, 0.05, Duration::from_millis(40));
/// In radians. A joint that would turn by more in one stride is passing a singularity.
const JUMP: f64 = 0.3;
/// In radians: how far a joint at its limit leans toward the middle in a stride, where the hand's pose leaves it free to.
const LEAN: f64 = 0.1;
/// Seconds at full speed. The next waypoint waits while the arm is further behind, so that it keeps to the line.
const BEHIND: f64 = 0.12;

pub struct Path {
    waypoints: Vec<Joints>,
    index: usize,
    advanced: Duration,
}

impl Path {
    pub fn plan(envelope: &Envelope, start: &Joints, goals: &[Isometry]) -> Result<Self, String> {
        let mut waypoints = vec![start.clone()];
        for goal in goals {
            envelope.workspace.check(&goal.translation.vector)?;
            let from = envelope.kinematics.hand(&waypoints[waypoints.len() - 1]);
            let (shift, turn) = (goal.translation.vector - from.translation.vector, goal.rotation / from.rotation);
            let strides = (shift.norm() / STRIDE.0).max(turn.angle() / STRIDE.1).ceil() as u32;
            for share in (1..=strides).map(|stride| f64::from(stride) / f64::from(strides)) {
                let place = from.translation.vector + shift * share;
                let pose = Isometry::from_parts(place.into(), turn.powf(share) * from.rotation);
                let last = &waypoints[waypoints.len() - 1];
                let reached = envelope.kinematics.reach(&pose, &(last - envelope.position.nearness(last) * LEAN));
                let reached = reached.filter(|it| (it - last).amax() < JUMP);
                let reached =
                    reached.ok_or_else(|| format!("the hand cannot reach {:.2?} m so turned", place.as_slice()))?;
                envelope.position.check(&reached)?;
                waypoints.push(reached);
            }
        }
        Ok(Self { waypoints, index: 0, advanced: Duration::ZERO })
    }

    /// Where the arm heads now.
    pub fn aim(&mut self, envelope: &Envelope, commanded: &Joints, now: Duration) -> Joints {
        let is_close = envelope.velocity.seconds_for(&(&self.waypoints[self.index] - commanded)) < BEHIND;
        if is_close && now >= self.advanced + STRIDE.2 && self.index + 1 < self.waypoints.len() {
            self.index += 1;
            self.advanced = now;
        }
        self.waypoints[self.index].clone()
    }

    /// The last waypoint, once the arm heads for it.
    pub fn end(&self) -> Option<&Joints> {
        if self.index + 1 == self.waypoints.len() { self.waypoints.last() } else { None }
    }
}
