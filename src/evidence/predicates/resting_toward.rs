//! `resting_toward`: as `set_down`, in the `left`, `middle` or `right` part of the target or, with none, of the work
//! area.

use gamma_world::{geometry::Bounds, window::Track};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    placement::{Fit, SLACK, arrival, standing},
    properties::{Check, Grip, Reference, Standing, Timing},
};

/// In the whole's half width, from its centre: a side begins at the first, and the middle ends at the second.
const SIDE: f32 = 0.2;
const MIDDLE: f32 = 0.4;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    Left,
    Middle,
    Right,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestingToward {
    object: String,
    part: Part,
    /// A thing to take in place of the bench. Its side also has what stands right beside it.
    target: Option<String>,
}

impl Check for RestingToward {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        [&self.object].into_iter().chain(&self.target).map(|slot| Reference::ObjectSlot(slot)).collect()
    }

    fn grip(&self) -> Grip<'_> {
        Grip::LetsGo
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn check(&self, context: &Context) -> Finding {
        let (object, whole) = (context.track(&self.object)?, self.whole(context)?);
        arrival(context, object, |bounds, slack| self.fit(object, bounds, whole, slack))
    }
}

impl RestingToward {
    pub fn slot(&self) -> &str {
        &self.object
    }

    /// The bench's parts are the picture's, so they are others once the camera has moved.
    pub fn standing(&self, context: &Context) -> Standing {
        match self.whole(context) {
            Ok(whole) if context.window.camera.moved_at <= Some(context.since) => {
                standing(context, &self.object, |it, bounds, slack| self.fit(it, bounds, whole, slack))
            }
            _ => Standing::Stands,
        }
    }

    pub fn would_hold_at(&self, context: &Context, bounds: Bounds) -> bool {
        let (Ok(object), Ok(whole)) = (context.track(&self.object), self.whole(context)) else { return false };
        self.fit(object, bounds, whole, -SLACK * object.size).is_ok()
    }

    fn whole(&self, context: &Context) -> Result<Bounds, Unmet> {
        match &self.target {
            Some(slot) => Ok(context.track(slot)?.rest_bounds()),
            None => Ok(context.bench),
        }
    }

    fn fit(&self, object: &Track, bounds: Bounds, whole: Bounds, slack: f32) -> Fit {
        let offset = bounds.centre - whole.centre;
        let (half_width, half_height) = (whole.width / 2.0, whole.height / 2.0);
        let is_near = bounds.gap(whole) <= object.size + slack;
        let fits = match self.part {
            Part::Left => is_near && -offset.col + slack >= SIDE * half_width,
            Part::Right => is_near && offset.col + slack >= SIDE * half_width,
            Part::Middle => {
                offset.col.abs() <= MIDDLE * half_width + slack
                    && offset.row.abs() <= MIDDLE * half_height + bounds.height / 2.0 + slack
            }
        };
        let detail =
            format!("the {} rests {:.0} px right of the middle, and {:.0} below", object.class, offset.col, offset.row);
        if fits { Ok(detail) } else { Err(format!("{detail}, which is another part")) }
    }
}
