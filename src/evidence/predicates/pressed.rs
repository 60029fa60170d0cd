//! `pressed`: the hand has stopped at the object, and drawn back. Needs a `hand` class.

use gamma_world::window::Presence;
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
};

/// In the object's sizes. A slow hand counts as having stopped at it from 0.5 on, while it is still on its way down.
const DRAWN_BACK: f32 = 0.7;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pressed {
    object: String,
}

impl Check for Pressed {
    const TIMING: Timing = Timing::Momentary;
    const DISPLACES: bool = false;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    /// It holds from the touch, so that what the hand does next is left for the next step.
    fn check(&self, context: &Context) -> Finding {
        let (touched_at, _) = context.was_touched(&self.object)?;
        let track = context.track(&self.object)?;
        let point = track.point.into();
        let later = || context.views().filter(|view| view.stamp > touched_at);
        let mut hands = later().filter_map(|view| context.hand_near(view, point)).peekable();
        let has_left_the_picture =
            hands.peek().is_none() && later().count() == context.views().count() && track.presence == Presence::Seen;
        if has_left_the_picture || hands.any(|hand| hand.distance(point) >= DRAWN_BACK * track.size) {
            return Ok((touched_at, format!("the hand has been at the {}, and has drawn back", track.class)));
        }
        Err(Unmet::False(format!("the hand has not drawn back from the {}", track.class)))
    }
}
