//! `opened`: the object has gone half its size along the way that it `opens`, and come to rest. Where the picture
//! cannot tell: as `pulled`.

use serde::Deserialize;

use super::pulled::Pulled;
use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
    strokes::{Way, stroke},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Opened {
    object: String,
}

impl Check for Opened {
    const TIMING: Timing = Timing::Lasting;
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

    fn check(&self, context: &Context) -> Finding {
        match stroke(context, context.track(&self.object)?, Way::Open) {
            // Where the picture cannot tell, the hand's own way may.
            Err(unknown @ Unmet::Unknown(_)) => Pulled::of(&self.object).check(context).map_err(|_| unknown),
            seen => seen,
        }
    }
}
