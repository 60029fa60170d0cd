//! `will_pass`: an object that goes to and fro is about to be over a target for the nth time.

use std::time::Duration;

use gamma_bank::step::Value;
use gamma_world::stamp::Stamp;
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WillPass {
    object: String,
    target: String,
    nth: String,
    /// In seconds.
    lead: f64,
}

impl Check for WillPass {
    const TIMING: Timing = Timing::Predicted;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object), Reference::ObjectSlot(&self.target), Reference::NumberSlot(&self.nth)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        if !(0.0..=60.0).contains(&self.lead) {
            return Err(format!("a `lead` of {} is outside 0 to 60 seconds", self.lead));
        }
        Ok(())
    }

    /// It holds `lead` seconds before the pass, and says so a tick ahead.
    fn check(&self, context: &Context) -> Finding {
        let object = context.track(&self.object)?;
        let target = context.track(&self.target)?;
        let Some(&Value::Number(nth)) = context.step.value(&self.nth) else {
            return Err(Unmet::False(format!("the step names no {}", self.nth)));
        };
        let (name, place) = (&object.class, &target.class);
        let passes = context.window.passes.iter().filter(|pass| pass.track == object.id && pass.fixture == target.id);
        let passes: Vec<Stamp> = passes.map(|pass| pass.at).collect();
        let (last, period) = match *passes {
            [] => return Err(Unmet::False(format!("the {name} has not gone over the {place} yet"))),
            // The object is taken to have been at one end of its way when it was first seen.
            [only] => (only, 2.0 * only.seconds_since(object.first_seen)),
            [first, .., last] => (last, last.seconds_since(first) / (passes.len() - 1) as f64),
        };
        let seen = passes.len() as u32;
        if seen >= nth {
            return Err(Unmet::False(format!("the {name} has already gone over the {place} {seen} times")));
        }

        let end = context.window.tick.end;
        let away = last.seconds_since(end) + f64::from(nth - seen) * period;
        let detail = format!(
            "a prediction, from {seen} of its passes: the {name} is over the {place} every {period:.2} s, and pass \
             {nth} is {away:.2} s away"
        );
        if away - self.lead > context.tick_seconds {
            return Err(Unmet::False(detail));
        }
        Ok((end + Duration::from_secs_f64((away - self.lead).max(0.0)), detail))
    }
}
