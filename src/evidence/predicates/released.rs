//! `released`: the hand has let go of the object, and it did not slip. From pixels: the hand has withdrawn from it, or
//! it has dropped from the hand. It is unknown while a thing in the hand is out of sight. `object` is optional. Needs
//! the gripper's width or a `hand` class.

use gamma_world::window::{Grasp, Presence, Sense};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Released {
    /// With none, any object will do.
    object: Option<String>,
}

impl Check for Released {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        self.object.iter().map(|slot| Reference::ObjectSlot(slot)).collect()
    }

    fn grip(&self) -> Grip<'_> {
        Grip::LetsGo
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn check(&self, context: &Context) -> Finding {
        let track = self.object.as_ref().map(|slot| context.track(slot)).transpose()?;
        let name = track.map_or("object", |track| &track.class);
        let counts = |grasp: &&Grasp| {
            let is_of_the_object = track.is_none_or(|track| grasp.track == Some(track.id));
            let took_nothing = grasp.slipped && grasp.ended == Some(grasp.began);
            let is_spent = grasp.ended.is_some_and(|ended| ended <= context.since);
            is_of_the_object && !took_nothing && !is_spent
        };
        let mut grasps = context.window.grasps.iter().filter(counts);
        if let Some(ended) = grasps.clone().filter(|grasp| !grasp.slipped).find_map(|grasp| grasp.ended) {
            return Ok((ended, format!("the hand has let go of the {name}")));
        }
        let last = grasps.next_back();
        let is_out_of_sight = |id| context.window.track(id).is_some_and(|it| it.presence != Presence::Seen);
        if last.is_some_and(|grasp| grasp.sensed_by == Sense::Pixels && grasp.track.is_some_and(is_out_of_sight)) {
            return Err(Unmet::Unknown(format!("the {name} has gone out of sight on its way")));
        }
        Err(Unmet::False(match last {
            Some(grasp) if grasp.slipped => format!("the {name} slipped from the fingers"),
            Some(_) => format!("the {name} is still in the hand"),
            None => format!("no {name} has been in the hand"),
        }))
    }
}
