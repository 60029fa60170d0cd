//! The one predicate that predicts: when an object that goes to and fro will be over a target again.

use std::time::Duration;

use super::{Finding, Trial};
use crate::{stamp::Stamp, step::Value};

impl Trial<'_> {
    /// It holds `lead` seconds before the pass, and says so a tick ahead, so its stamp may be past the window's end.
    pub(super) fn will_pass(&self, object: &str, target: &str, nth: &str, lead: f64) -> Finding {
        let (object, target) = (self.track(object)?, self.track(target)?);
        let Some(&Value::Number(nth)) = self.step.value(nth) else { return Err(format!("the step names no {nth}")) };
        let ours = self.window.passes.iter().filter(|pass| pass.track == object.id && pass.fixture == target.id);
        let passes: Vec<Stamp> = ours.map(|pass| pass.at).collect();
        let (name, seen) = (&object.class, passes.len() as u32);
        let (&last, apart) = passes
            .last()
            .zip(seconds_apart(&passes, object.first_seen))
            .ok_or_else(|| format!("the {name} has not gone over the {} yet", target.class))?;
        if seen >= nth {
            return Err(format!("the {name} has already gone over the {} {seen} times", target.class));
        }

        let end = self.window.tick.end;
        let away = last.seconds_since(end) + f64::from(nth - seen) * apart;
        let detail = format!(
            "a prediction, from {seen} of its passes: the {name} is over the {} every {apart:.2} s, and pass {nth} is \
             {away:.2} s away",
            target.class
        );
        if away - lead > self.pack.spec().tick.seconds {
            return Err(detail);
        }
        Ok((end + Duration::from_secs_f64((away - lead).max(0.0)), detail))
    }
}

/// With one pass, the object is taken to have been at one end of its way when it was first seen.
fn seconds_apart(passes: &[Stamp], first_seen: Stamp) -> Option<f64> {
    match *passes {
        [] => None,
        [only] => Some(2.0 * only.seconds_since(first_seen)),
        [first, .., last] => Some(last.seconds_since(first) / (passes.len() - 1) as f64),
    }
}
