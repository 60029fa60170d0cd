//! `moved`: an object has left its place.

use std::time::Duration;

use serde::Deserialize;

use crate::{
    context::Context,
    evidence::Finding,
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Moved {
    object: String,
}

impl Check for Moved {
    const TIMING: Timing = Timing::Lasting;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    /// It holds from as early as it may have begun, so that the rest that follows is left for the next step.
    fn check(&self, context: &Context) -> Finding {
        let track = context.track(&self.object)?;
        if !track.moving && track.rested_at <= context.since.max(track.first_seen) {
            return Err(format!("the {} has not moved", track.at_rest()));
        }
        let instant = Duration::from_nanos(1);
        let start = context.window.start;
        let began = if track.moving { start } else { start.min(track.rested_at - instant) };
        Ok((began.max(context.since + instant), format!("the {} has left its place", track.class)))
    }
}
