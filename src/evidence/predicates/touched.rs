//! `touched`: the hand has stopped at the object. Needs a `hand` class.

use serde::Deserialize;

use crate::{
    context::Context,
    evidence::Finding,
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Touched {
    object: String,
}

impl Check for Touched {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = false;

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
        context.was_touched(&self.object)
    }
}
