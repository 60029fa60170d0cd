//! `pulled`: the hand took the object, drew it by `metres` (0.1), and then stood still or let go. Needs the hand's
//! pose, the gripper's width and a `hand` class.

use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet, first_holding},
    grip_motions::{displacement, goes_forward, new_motions, stroke, validate_metres},
    properties::{Check, Grip, Reference, Timing},
};

/// GAMMA's figure.
const DEFAULT_METRES: f64 = 0.1;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pulled {
    object: String,
    metres: Option<f64>,
}

impl Pulled {
    pub fn of(slot: &str) -> Self {
        Self { object: slot.into(), metres: None }
    }
}

impl Check for Pulled {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        validate_metres(self.metres)
    }

    fn check(&self, context: &Context) -> Finding {
        let track = context.track(&self.object)?;
        let least = self.metres.unwrap_or(DEFAULT_METRES);
        let pulls = new_motions(context).filter(|motion| motion.track == Some(track.id) && !goes_forward(motion));
        let findings = pulls.map(|pull| stroke(context.window, pull, displacement(pull).norm(), least, &track.class));
        first_holding(findings)
            .unwrap_or_else(|| Err(Unmet::False(format!("the {} has not been pulled", track.at_rest()))))
    }
}
