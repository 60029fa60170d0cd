//! `judged`: no measurement can tell, so the operator confirms it or a model writer says so. With `changes: false`, the
//! step need not leave a trace.

use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Judged {
    /// Whether the step must leave something changed, as wiping does and touching does not.
    pub changes: bool,
}

impl Default for Judged {
    fn default() -> Self {
        Self { changes: true }
    }
}

impl Check for Judged {
    const TIMING: Timing = Timing::Lasting;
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

    /// No window shows it. The harness puts a model's word in this one's place, once all other evidence holds.
    fn check(&self, _: &Context) -> Finding {
        Err(Unmet::Unknown("the operator has not confirmed it".into()))
    }
}
