//! `raised`: the object is drawn higher and larger than where it stood, which tells a lift from a push. Needs a camera
//! that looks down at a slant.

use gamma_world::window::Detection;
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
};

/// Both are in the object's sizes.
const HIGHER_BY: f32 = 1.0;
const LARGER_BY: f32 = 1.15;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Raised {
    object: String,
}

impl Check for Raised {
    const TIMING: Timing = Timing::Momentary;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    /// To a camera that looks down at a slant, what slides up the picture shrinks, and what is lifted grows.
    fn check(&self, context: &Context) -> Finding {
        let track = context.track(&self.object)?;
        let is_raised = |found: &Detection| {
            let is_higher = found.row < track.rest.row as f32 - HIGHER_BY * track.size;
            found.class == track.class && is_higher && found.bounds().longer_side() > LARGER_BY * track.size
        };
        match context.onset(|view| view.detections.iter().any(is_raised)) {
            Some(stamp) if track.moving => {
                Ok((stamp, format!("the {} is drawn higher and larger than where it stood", track.class)))
            }
            _ => Err(Unmet::False(format!("the {} has not been seen off the table", track.at_rest()))),
        }
    }
}
