//! An object as lines, subgoals and the operator cite it.

use std::fmt;

use crate::geometry::Pixel;

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub track: u32,
    pub class: String,
    pub point: Pixel,
}

impl Object {
    /// The track of an object that an agent gave by class and point alone.
    pub const UNBOUND: u32 = 0;

    /// Whether both are one object, wherever each was at the time.
    pub fn is(&self, other: &Self) -> bool {
        self.track == other.track && (self.track != Self::UNBOUND || self == other)
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.class, self.point)
    }
}
