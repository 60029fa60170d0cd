//! `beside`: the hand has come to the target's `left` or `right`, or `above` or `below` it, in the picture, within the
//! radius (its size) of its centre. Needs a `hand` class.

use gamma_world::{side::Side, window::View};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::Finding,
    properties::{Check, Grip, Reference, Timing, validate_radius},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Beside {
    target: String,
    side: Side,
    radius: Option<f32>,
}

impl Check for Beside {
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
        let radius = self.radius.unwrap_or(target.size);
        let is_beside = |view: &View| {
            let offset = context.hand_near(view, target.rest.into()).map(|hand| hand.centre - target.rest.into());
            offset.is_some_and(|offset| offset.length() <= radius && Side::of(offset) == self.side)
        };
        let place = format!("{} the {} in the picture, within {radius:.0} px", self.side.words(), target.class);
        match context.onset(is_beside) {
            Some(stamp) => Ok((stamp, format!("the hand came {place}"))),
            None => Err(context.by_the_hand(format!("the hand has not come {place}"))),
        }
    }
}
