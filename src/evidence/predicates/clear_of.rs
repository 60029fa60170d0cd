//! `clear_of`: the object has moved, and is no longer on or in the target.

use gamma_world::window::Presence;
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    footing::bears,
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClearOf {
    object: String,
    target: String,
}

impl Check for ClearOf {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object), Reference::ObjectSlot(&self.target)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn check(&self, context: &Context) -> Finding {
        let (object, target) = (context.track(&self.object)?, context.track(&self.target)?);
        let (name, place) = (&object.class, &target.class);
        let is_on_it =
            bears(target.rest_bounds().at(target.point.into()), object.rest_bounds().at(object.point.into()));
        if is_on_it && object.presence != Presence::Seen {
            return Err(Unmet::Unknown(format!("the {name} is {}", object.presence)));
        }
        match object.trips.last() {
            // As with `moved`, it holds from the trip's start, so that the rest that follows is left for the next step.
            Some(trip) if !is_on_it => context.fresh(trip.began, format!("the {name} has left the {place}")),
            _ => Err(Unmet::False(format!("the {name} has not left the {place}"))),
        }
    }
}
