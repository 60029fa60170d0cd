//! `will_pass`: the object's `nth` pass over the target is predicted to be `lead` seconds away, for an object that goes
//! to and fro by itself. `nth` names a slot with a number. Passes are taken to be evenly spaced, so the target must be
//! in the middle of the way, and a hidden pass is counted by the rhythm. With one pass seen, the object must have been
//! at an end when it was first seen. Needs a target that is a `fixture`.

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
    const DISPLACES: bool = false;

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
        let Some(Rhythm { seen, last, period }) = Rhythm::of(&passes, object.first_seen) else {
            return Err(Unmet::False(format!("the {name} has not gone over the {place} yet")));
        };
        if seen >= nth {
            return Err(Unmet::False(format!("the {name} has already gone over the {place} {seen} times")));
        }

        let end = context.window.tick.end;
        let away = last - end.seconds_since(object.first_seen) + f64::from(nth - seen) * period;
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

/// Times are in seconds, from the object's first sighting.
struct Rhythm {
    /// How many passes there have been, with those that were hidden.
    seen: u32,
    last: f64,
    period: f64,
}

impl Rhythm {
    /// A pass that was half hidden is timed badly, so this is the Theil-Sen line through them all.
    fn of(passes: &[Stamp], first_seen: Stamp) -> Option<Self> {
        let times: Vec<f64> = passes.iter().map(|at| at.seconds_since(first_seen)).collect();
        let gaps: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        // Of two gaps, the longer may have a hidden pass in it.
        let usual = median(&gaps).map(|[shorter, _]| shorter);
        let mut numbers = vec![1.0];
        for gap in &gaps {
            numbers.push(numbers.last()? + (gap / usual?).round().max(1.0));
        }
        let pairs = (0..times.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let slopes: Vec<f64> = pairs.map(|(a, b)| (times[b] - times[a]) / (numbers[b] - numbers[a])).collect();
        // With one pass, the object is taken to have been at one end of its way when it was first seen.
        let period = median(&slopes).map_or(2.0 * times.first()?, |[low, high]| low.midpoint(high));
        let seen = *numbers.last()?;
        let lasts: Vec<f64> =
            times.iter().zip(&numbers).map(|(time, number)| time + (seen - number) * period).collect();
        let [low, high] = median(&lasts)?;
        Some(Self { seen: seen as u32, last: low.midpoint(high), period })
    }
}

/// The two in the middle, which are the same for an odd number.
fn median(values: &[f64]) -> Option<[f64; 2]> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some([sorted[sorted.len().checked_sub(1)? / 2], sorted[sorted.len() / 2]])
}
