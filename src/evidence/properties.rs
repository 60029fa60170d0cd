//! What every predicate must say of itself. Nothing here has a default, so none can be forgotten.

use crate::{context::Context, evidence::Finding};

/// A predicate's parameters are its fields, as a pack spells them. Radii are in pixels, and follow the target's size
/// unless they are given.
pub trait Check {
    const TIMING: Timing;

    /// Whether its first object may be elsewhere, or under something, once it holds. An earlier step's goal then lapses.
    const DISPLACES: bool;

    /// Each name that its parameters hold. Of two objects, the one that is moved comes first.
    fn references(&self) -> Vec<Reference<'_>>;

    fn grip(&self) -> Grip<'_>;

    /// Refuses a number that is out of its range, as the pack is read.
    fn validate(&self) -> Result<(), String>;

    fn check(&self, context: &Context) -> Finding;
}

/// Which windows show a predicate once it has come true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Every later one, for as long as it stays true. It is checked anew on each tick.
    Lasting,
    /// Only the one in which it happens. The harness keeps the finding until the step ends.
    Momentary,
    /// The one before, as it is foretold. Its stamp may be past the window's end.
    Predicted,
}

/// What has become of the hand's load once a predicate holds. Missed and dropped grasps, and Baton's skills, go by this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grip<'a> {
    Unchanged,
    /// The object in this slot is in the hand.
    Takes {
        slot: &'a str,
    },
    /// It is in the hand, and this many metres up.
    Lifts {
        slot: &'a str,
        rise: f32,
        /// Look-alikes that stood this near will do too.
        radius: Option<f32>,
    },
    LetsGo,
}

/// Whether what a completed step has brought about is still so.
#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    /// Nothing speaks against it.
    Stands,
    /// Its object is on its way, so it is too soon to say.
    Unsettled,
    /// Its object is where it should be, but has yet to come to rest.
    Settling,
    /// It can no longer be seen, as something that is no part of the task hides it, or it has been carried off.
    Hidden,
    /// With what was measured.
    Undone(String),
}

/// A name in a predicate's parameters, and what the pack must have of that name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reference<'a> {
    /// A slot of the sentence that holds an object.
    ObjectSlot(&'a str),
    /// A slot of the sentence that holds a place.
    PlaceSlot(&'a str),
    /// A slot of the sentence that holds a number.
    NumberSlot(&'a str),
    Class(&'a str),
}

pub fn validate_radius(radius: Option<f32>) -> Result<(), String> {
    match radius {
        Some(radius) if !(1.0..=2048.0).contains(&radius) => {
            Err(format!("a `radius` of {radius} is outside 1 to 2048 pixels"))
        }
        _ => Ok(()),
    }
}
