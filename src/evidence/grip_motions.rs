//! Measuring the hand's way while its fingers are closed, for `pulled` and `pushed`. Distances are in metres.

use gamma_world::{
    space::{self, Vector},
    stamp::Stamp,
    window::{GripMotion, Window},
};

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
};

/// A hand that goes less than `STILL_METRES` in `STILL_SECONDS` has ended its stroke.
const STILL_METRES: f64 = 0.003;
const STILL_SECONDS: f64 = 0.25;

pub fn validate_metres(metres: Option<f64>) -> Result<(), String> {
    match metres {
        Some(metres) if !(0.01..=1.0).contains(&metres) => Err(format!("`metres` of {metres} are outside 0.01 to 1")),
        _ => Ok(()),
    }
}

/// A motion that was under way as the last step ended is left out, or one pull would open a drawer twice.
pub fn new_motions<'a>(context: &'a Context) -> impl Iterator<Item = &'a GripMotion> {
    context.window.grip_motions.iter().filter(|motion| motion.began > context.since)
}

pub fn displacement(motion: &GripMotion) -> Vector {
    space::vector(motion.end) - space::vector(motion.origin.position)
}

/// Whether it goes within 60 degrees of where the hand pointed.
pub fn goes_forward(motion: &GripMotion) -> bool {
    let pointing = space::isometry(motion.origin).rotation * Vector::z();
    displacement(motion).dot(&pointing) > 0.5 * displacement(motion).norm()
}

/// Holds once a motion that has `gone` at least `least` with the object called `name` is over.
pub fn stroke(window: &Window, motion: &GripMotion, gone: f64, least: f64, name: &str) -> Finding {
    let detail = format!("the hand has gone {:.0} cm with the {name}", 100.0 * gone);
    if gone < least {
        return Err(Unmet::False(format!("{detail}; needs {:.0}", 100.0 * least)));
    }
    match motion.ended.or_else(|| still_hand(window)) {
        Some(ended) => Ok((ended, detail)),
        None => Err(Unmet::False(format!("{detail}, and is still moving"))),
    }
}

/// The window's end, if the hand stands then.
fn still_hand(window: &Window) -> Option<Stamp> {
    let end = window.tick.end;
    let last = space::vector(window.robot.last()?.hand?.position);
    let mut late = window.robot.iter().filter(|it| end.seconds_since(it.stamp) <= STILL_SECONDS);
    let is_still =
        late.all(|it| it.hand.is_some_and(|hand| (space::vector(hand.position) - last).norm() <= STILL_METRES));
    is_still.then_some(end)
}
