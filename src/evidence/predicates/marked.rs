//! `marked`: something of the class `with` has begun to show on the target.

use gamma_world::window::{Presence, View};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marked {
    target: String,
    /// The mark's class.
    with: String,
}

impl Check for Marked {
    const TIMING: Timing = Timing::Momentary;
    const DISPLACES: bool = false;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.target), Reference::Class(&self.with)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn check(&self, context: &Context) -> Finding {
        let target = context.track(&self.target)?;
        let mark = &self.with;
        // Its rest may have been taken while the arm hid half of it.
        let places = [target.rest, target.point];
        let is_marked = |view: &View| {
            let mut marks = view.detections.iter().filter(|found| context.classes.is_a(&found.class, mark));
            marks.any(|found| places.iter().any(|&at| found.centre().distance(at.into()) <= 0.5 * target.size))
        };
        match context.onset(is_marked) {
            Some(stamp) => Ok((stamp, format!("a {mark} has shown on the {}", target.class))),
            None if target.presence == Presence::Occluded => {
                Err(Unmet::Unknown(format!("the {} is occluded", target.at_rest())))
            }
            None => Err(Unmet::False(format!("no {mark} has shown on the {}", target.at_rest()))),
        }
    }
}
