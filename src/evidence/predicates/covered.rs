//! `covered`: the object has gone under a cover, which the hand has let go of. `by` is optional.

use gamma_world::window::Presence;
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Standing, Timing},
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
    const DISPLACES: bool = true;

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
        let cover = context.track(&self.object)?.cover.and_then(|cover| context.window.track(cover));
        if let Some(by) = &self.by {
            let wanted = context.track(by)?;
            if cover.is_none_or(|it| it.id != wanted.id) {
                return Err(Unmet::False(format!("not the {} covers it", wanted.at_rest())));
            }
        }
        // A cover that is only held in front of it hides it just as well. In a demonstration a hand may never let go.
        if let Some(held) = cover.filter(|it| context.window.is_held(it) && context.plan_step.is_some()) {
            return Err(Unmet::False(format!("the {} is still in the hand", held.class)));
        }
        Ok(finding)
    }
}

impl Covered {
    pub fn slot(&self) -> &str {
        &self.object
    }

    pub fn standing(&self, context: &Context) -> Standing {
        match context.track(&self.object) {
            Ok(track) if track.presence == Presence::Seen => {
                Standing::Undone(format!("the {} is in view", track.class))
            }
            _ => Standing::Stands,
        }
    }
}
