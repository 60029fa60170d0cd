//! `slid`: the object has moved and come to rest, and was not lifted on its way.

use gamma_world::window::{Grasp, Trip};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet, first_holding},
    properties::{Check, Grip, Reference, Timing},
};

/// In metres: a hand that has risen by this has taken the object off the bench.
const OFF_THE_BENCH: f32 = 0.02;
/// The same in the picture, in the mean side of its box: how far above both ends of its way it has been.
const ARC: f32 = 0.5;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slid {
    object: String,
}

impl Check for Slid {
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
        let object = context.track(&self.object)?;
        let name = &object.class;
        let was_lifted = |trip: &Trip, grasp: &Grasp| match grasp.rise {
            Some(rise) => rise >= OFF_THE_BENCH,
            None => grasp.climb - (trip.from.row - trip.to.row).max(0) as f32 >= ARC * object.rest_bounds().mean_side(),
        };
        let slide = |trip: &Trip| {
            let ended = trip.ended.ok_or_else(|| Unmet::False(format!("the {name} has not come to rest")))?;
            let is_on_this_trip = |grasp: &&Grasp| {
                grasp.track == Some(object.id) && grasp.began <= ended && grasp.ended.is_none_or(|it| it >= trip.began)
            };
            if context.window.grasps.iter().filter(is_on_this_trip).any(|grasp| was_lifted(trip, grasp)) {
                return Err(Unmet::False(format!("the {name} was lifted on its way")));
            }
            Ok((ended, format!("the {name} has slid {:.0} px", trip.from.distance(trip.to))))
        };
        first_holding(object.trips.iter().filter(|trip| trip.began > context.since).map(slide))
            .unwrap_or_else(|| Err(Unmet::False(format!("the {} has not moved", object.at_rest()))))
    }
}
