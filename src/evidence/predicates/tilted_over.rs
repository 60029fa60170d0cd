//! `tilted_over`: in the hand, the object leant by `degrees` (25) from how it was taken, for 0.75 s and within the
//! radius of the target, and came back to within 10. With no pose, the shape of its box shows the lean, if that box is
//! 20 px or more. Needs the gripper's width or a `hand` class.

use gamma_world::{
    perception::TILTED,
    window::{Tilt, Track},
};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet, first_holding},
    properties::{Check, Grip, Reference, Timing, validate_radius},
};

/// GAMMA's figure for how long a pour lasts at least.
const POUR_SECONDS: f64 = 0.75;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TiltedOver {
    object: String,
    target: String,
    degrees: Option<f32>,
    radius: Option<f32>,
}

impl Check for TiltedOver {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object), Reference::ObjectSlot(&self.target)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        if let Some(degrees) = self.degrees
            && !(TILTED..=180.0).contains(&degrees)
        {
            return Err(format!("`degrees` of {degrees} are outside {TILTED} to 180"));
        }
        validate_radius(self.radius)
    }

    fn check(&self, context: &Context) -> Finding {
        let object = context.track(&self.object)?;
        let target = context.track(&self.target)?;
        let tilts = context.window.tilts.iter().filter(|it| it.track == Some(object.id) && it.began > context.since);
        first_holding(tilts.map(|tilt| self.measure(tilt, object, target)))
            .unwrap_or_else(|| Err(Unmet::False(format!("the {} has not been tilted", object.class))))
    }
}

impl TiltedOver {
    fn measure(&self, tilt: &Tilt, object: &Track, target: &Track) -> Finding {
        let least = self.degrees.unwrap_or(TILTED);
        let radius = self.radius.unwrap_or(target.size + object.size);
        let detail = format!("the {} leant by {} degrees", object.class, tilt.degrees);
        let ended = tilt.ended.ok_or_else(|| Unmet::False(format!("{detail}, and is not upright again")))?;
        let away =
            tilt.over.ok_or_else(|| Unmet::Unknown(format!("{detail}, with no hand in view")))?.distance(target.rest);
        let seconds = ended.seconds_since(tilt.began);
        let detail = format!("{detail} for {seconds:.2} s, {away:.0} px from the {}", target.class);
        if tilt.degrees >= least && seconds >= POUR_SECONDS && away <= radius {
            return Ok((ended, detail));
        }
        Err(Unmet::False(format!("{detail}; needs {least} degrees, {POUR_SECONDS} s and {radius:.0} px")))
    }
}
