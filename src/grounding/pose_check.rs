//! Whether a stream of poses can be a hand's, in metres.

use gamma_world::{
    geometry::{Pose, Position},
    space,
};

/// Why refuted poses are.
pub const NO_HANDS: &str = "its positions are no numbers, or go further than a hand can, as they do in millimetres";
/// In metres from where it was first: no hand in a fixed camera's view goes further. One in centimetres soon does.
const REACH: f64 = 5.0;
/// So many impossible poses in a row are no glitch.
const STRAYS_THAT_REFUTE: u32 = 10;

#[derive(Default)]
pub struct PoseCheck {
    first: Option<Position>,
    strays: u32,
}

impl PoseCheck {
    pub fn accepts(&mut self, pose: &Pose) -> bool {
        if self.are_refuted() || !pose.is_finite() {
            return false;
        }
        let first = *self.first.get_or_insert(pose.position);
        let is_possible = (space::vector(pose.position) - space::vector(first)).norm() <= REACH;
        self.strays = if is_possible { 0 } else { self.strays + 1 };
        is_possible
    }

    /// For good, as a pose in the wrong unit is also wrong while it is near its start.
    pub fn are_refuted(&self) -> bool {
        self.strays >= STRAYS_THAT_REFUTE
    }
}
