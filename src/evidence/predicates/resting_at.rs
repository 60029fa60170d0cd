//! `resting_at`: as `set_down`, within the radius (0.8 of its size) of the point in a `place` slot.

use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    placement::{arrival_at, standing_at},
    properties::{Check, Grip, Reference, Standing, Timing, validate_radius},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestingAt {
    object: String,
    place: String,
    radius: Option<f32>,
}

impl Check for RestingAt {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object), Reference::PlaceSlot(&self.place)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::LetsGo
    }

    fn validate(&self) -> Result<(), String> {
        validate_radius(self.radius)
    }

    fn check(&self, context: &Context) -> Finding {
        let spot = context.step.spot(&self.place);
        let spot = spot.ok_or_else(|| Unmet::False(format!("the step names no {}", self.place)))?;
        arrival_at(context, context.track(&self.object)?, spot, self.radius)
    }
}

impl RestingAt {
    pub fn slot(&self) -> &str {
        &self.object
    }

    pub fn standing(&self, context: &Context) -> Standing {
        match context.step.spot(&self.place) {
            Some(spot) => standing_at(context, &self.object, spot, self.radius),
            None => Standing::Stands,
        }
    }
}
