//! `vanished`: the object is gone, and seen nowhere else.

use gamma_world::window::Presence;
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::Finding,
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vanished {
    object: String,
}

impl Check for Vanished {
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
        context.has_become(&self.object, Presence::Gone)
    }
}
