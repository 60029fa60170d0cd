//! `grasped`: the fingers have stalled on the object or, from pixels, it moves with the hand. Needs the gripper's width
//! or a `hand` class.

use serde::Deserialize;

use crate::{
    context::Context,
    evidence::Finding,
    grasps::{new_grasps_of, why_not_grasped},
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grasped {
    object: String,
}

impl Check for Grasped {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Takes { slot: &self.object }
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn check(&self, context: &Context) -> Finding {
        let track = context.track(&self.object)?;
        match new_grasps_of(context, track, None).next() {
            Some(grasp) => Ok((grasp.began, format!("the {} has been grasped", track.class))),
            None => Err(why_not_grasped(context, track)),
        }
    }
}
