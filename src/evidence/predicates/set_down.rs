//! `set_down`: the object has been brought to rest anywhere, out of the hand.

use serde::Deserialize;

use crate::{
    context::Context,
    evidence::Finding,
    placement::arrival,
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetDown {
    object: String,
}

impl Check for SetDown {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::LetsGo
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn check(&self, context: &Context) -> Finding {
        let object = context.track(&self.object)?;
        arrival(context, object, |_, _| Ok(format!("the {} has come to rest", object.class)))
    }
}
