//! `reached`: the hand has come within the radius of the target, in the picture. Needs a `hand` class.

use gamma_world::geometry::nearest;
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing, validate_radius},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reached {
    target: String,
    radius: Option<f32>,
}

impl Check for Reached {
    const TIMING: Timing = Timing::Momentary;
    const DISPLACES: bool = false;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.target)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        validate_radius(self.radius)
    }

    fn check(&self, context: &Context) -> Finding {
        let target = context.track(&self.target)?;
        let views = context.views().filter(|view| view.stamp > context.since);
        let distances = views.filter_map(|view| {
            Some((view.stamp, context.hand_near(view, target.point.into())?.distance(target.point.into())))
        });
        let (stamp, distance) =
            nearest(distances, |(_, distance)| *distance).ok_or_else(|| Unmet::Unknown("no hand is in view".into()))?;
        let radius = self.radius.unwrap_or(0.5 * target.size);
        let detail = format!("the hand came within {distance:.0} px of the {}; needs {radius:.0}", target.class);
        if distance <= radius { Ok((stamp, detail)) } else { Err(Unmet::False(detail)) }
    }
}
