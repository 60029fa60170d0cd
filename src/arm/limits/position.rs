//! Where each joint may be.

use super::excess;
use crate::Joints;

/// A motion is stopped this far short, as a joint that turns back within a cycle goes a little past both its ends.
const MARGIN: f64 = 0.002;

/// Each joint's name and range.
#[derive(Clone, Debug)]
pub struct PositionLimit(pub Vec<(String, [f64; 2])>);

impl PositionLimit {
    /// For each joint, -1 at its lowest and 1 at its highest, and close to 0 over most of the way between.
    pub fn nearness(&self, positions: &Joints) -> Joints {
        let near =
            |((_, [low, high]), at): (&(String, [f64; 2]), &f64)| ((2.0 * at - low - high) / (high - low)).powi(5);
        Joints::from_iterator(positions.len(), self.0.iter().zip(positions).map(near))
    }

    pub fn check(&self, positions: &Joints) -> Result<(), String> {
        match self.0.iter().zip(positions).find(|((_, [low, high]), at)| !(low..=high).contains(at)) {
            Some(((name, [low, high]), at)) => Err(format!("{name} would be at {at:.3}, outside {low} to {high}")),
            None => Ok(()),
        }
    }

    /// A joint that is already outside may still come back.
    pub fn allows(&self, from: &Joints, to: &Joints) -> bool {
        self.0.iter().zip(from.iter().zip(to)).all(|((_, [low, high]), (from, to))| {
            let inner = [low + MARGIN, high - MARGIN];
            excess(*to, inner) <= excess(*from, inner)
        })
    }
}
