//! `confirmed`: the operator has called `gamma/confirm`. No model can stand in for that.

use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Confirmed {}

impl Check for Confirmed {
    const TIMING: Timing = Timing::Momentary;
    const DISPLACES: bool = false;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn check(&self, context: &Context) -> Finding {
        if context.is_confirmed() {
            return Ok((context.window.tick.end, "the operator has confirmed it".into()));
        }
        Err(Unmet::Unknown("the operator has not confirmed it".into()))
    }
}
