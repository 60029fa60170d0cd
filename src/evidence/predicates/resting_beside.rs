//! `resting_beside`: as `set_down`, off the target and within 1.5 of its own sizes from it, or within 3 on that `side`.

use gamma_world::{
    geometry::Bounds,
    side::Side,
    window::{Presence, Track},
};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    footing::bears,
    placement::{Fit, SLACK, arrival, standing},
    properties::{Check, Grip, Reference, Standing, Timing},
};

/// In the object's sizes: the widest gap between two things that are next to each other. It leaves room for fingers.
const NEXT_TO: f32 = 1.5;
/// The same for one that is to be on a named side of the other.
const TO_ONE_SIDE: f32 = 3.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestingBeside {
    object: String,
    target: String,
    /// In the picture. With none, any side will do.
    side: Option<Side>,
}

impl Check for RestingBeside {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object), Reference::ObjectSlot(&self.target)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::LetsGo
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn check(&self, context: &Context) -> Finding {
        let (object, target) = (context.track(&self.object)?, context.track(&self.target)?);
        if target.presence == Presence::Gone || target.moving {
            return Err(Unmet::False(format!("the {} has left its place", target.class)));
        }
        arrival(context, object, |bounds, slack| self.fit(object, bounds, target, slack))
    }
}

impl RestingBeside {
    pub fn slot(&self) -> &str {
        &self.object
    }

    /// Once the target has been taken elsewhere, the object cannot be asked to be beside it.
    pub fn standing(&self, context: &Context) -> Standing {
        let has_stayed = |target: &&Track| target.trips.last().is_none_or(|trip| trip.began <= context.since);
        match context.track(&self.target).ok().filter(has_stayed) {
            Some(target) => standing(context, &self.object, |it, bounds, slack| self.fit(it, bounds, target, slack)),
            None => Standing::Stands,
        }
    }

    pub fn would_hold_at(&self, context: &Context, bounds: Bounds) -> bool {
        let (Ok(object), Ok(target)) = (context.track(&self.object), context.track(&self.target)) else { return false };
        self.fit(object, bounds, target, -SLACK * object.size).is_ok()
    }

    fn fit(&self, object: &Track, bounds: Bounds, target: &Track, slack: f32) -> Fit {
        let place = target.rest_bounds();
        let (name, other) = (&object.class, &target.class);
        if bears(place.grown(-slack), bounds) {
            return Err(format!("the {name} rests on the {other}"));
        }
        let side = Side::of(bounds.centre - place.centre);
        let gap = bounds.gap(place);
        let detail = format!("the {name} rests {gap:.0} px {} the {other} in the picture", side.words());
        let is_on_that_side =
            |wanted: Side| Side::of(bounds.centre + wanted.direction() * slack - place.centre) == wanted;
        let widest = object.size * if self.side.is_some() { TO_ONE_SIDE } else { NEXT_TO };
        match self.side {
            Some(wanted) if !is_on_that_side(wanted) => Err(format!("{detail}; needs to be {} it", wanted.words())),
            _ if gap > widest + slack => Err(format!("{detail}; needs {widest:.0}")),
            _ => Ok(detail),
        }
    }
}
