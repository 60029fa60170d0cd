//! `resting_clear`: as `set_down`, on nothing that is tracked.

use gamma_world::{geometry::Bounds, window::Track};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::Finding,
    footing::bears,
    placement::{Fit, arrival, standing, supports_of},
    properties::{Check, Grip, Reference, Standing, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestingClear {
    object: String,
}

impl Check for RestingClear {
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
        arrival(context, object, |bounds, slack| fit(context, object, bounds, slack))
    }
}

impl RestingClear {
    pub fn slot(&self) -> &str {
        &self.object
    }

    pub fn standing(&self, context: &Context) -> Standing {
        standing(context, &self.object, |object, bounds, slack| fit(context, object, bounds, slack))
    }
}

fn fit(context: &Context, object: &Track, bounds: Bounds, slack: f32) -> Fit {
    let mut supports = supports_of(context.classes, context.window, object, bounds);
    match supports.find(|support| bears(support.rest_bounds().grown(-slack), bounds)) {
        Some(support) => Err(format!("the {} rests on the {}", object.class, support.class)),
        None => Ok(format!("the {} rests on nothing that is tracked", object.class)),
    }
}
