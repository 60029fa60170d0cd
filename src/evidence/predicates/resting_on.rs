//! `resting_on`: an object has come to rest at a target, out of the hand.

use serde::Deserialize;

use crate::{
    context::Context,
    evidence::Finding,
    properties::{Check, Grip, Reference, Timing, validate_radius},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestingOn {
    object: String,
    target: String,
    radius: Option<f32>,
}

impl Check for RestingOn {
    const TIMING: Timing = Timing::Lasting;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object), Reference::ObjectSlot(&self.target)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::LetsGo
    }

    fn validate(&self) -> Result<(), String> {
        validate_radius(self.radius)
    }

    fn check(&self, context: &Context) -> Finding {
        let object = context.track(&self.object)?;
        let target = context.track(&self.target)?;
        let name = &object.class;
        if object.id == target.id {
            return Err(format!("the {name} cannot rest on itself"));
        }
        if context.window.is_held(object) {
            return Err(format!("the {name} is still in the hand"));
        }
        if object.moving {
            return Err(format!("the {name} has not come to rest"));
        }
        // An object that stands on a target is drawn above it, by up to half its own size.
        let radius = self.radius.unwrap_or(0.5 * (target.size + object.size));
        let distance = object.rest.distance(target.rest);
        let detail = format!("the {name} rests {distance:.0} px from the {}", target.class);
        if distance > radius {
            return Err(format!("{detail}; needs {radius:.0}"));
        }
        context.fresh(object.rested_at, detail)
    }
}
