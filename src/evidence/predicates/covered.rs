//! `covered`: an object is under a cover.

use gamma_world::window::Presence;
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Covered {
    object: String,
    /// With none, any cover will do.
    by: Option<String>,
}

impl Check for Covered {
    const TIMING: Timing = Timing::Lasting;

    fn references(&self) -> Vec<Reference<'_>> {
        [&self.object].into_iter().chain(&self.by).map(|slot| Reference::ObjectSlot(slot)).collect()
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn check(&self, context: &Context) -> Finding {
        let finding = context.has_become(&self.object, Presence::Covered)?;
        if let Some(by) = &self.by {
            let cover = context.track(by)?;
            if context.track(&self.object)?.cover != Some(cover.id) {
                return Err(Unmet::False(format!("not the {} covers it", cover.at_rest())));
            }
        }
        Ok(finding)
    }
}
