//! `pushed`: closed fingers went back by `metres` (0.06) to where the object's last pull began, within 3.5 cm along the
//! pull and 12 cm across it. With no pull in this episode: the hand took it, and went that far forward. Needs the
//! hand's pose, the gripper's width and a `hand` class.

use gamma_world::{
    space,
    window::{GripMotion, Window},
};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet, first_holding},
    grip_motions::{displacement, goes_forward, new_motions, stroke, validate_metres},
    properties::{Check, Grip, Reference, Timing},
};

/// GAMMA's figure.
const DEFAULT_METRES: f64 = 0.06;
/// How far from a pull's start its push may end, in metres. Shut fingers push a handle from 2 cm before its middle.
const MAX_SHORTFALL: f64 = 0.035;
/// How far to the side of a pull's line a motion may end, in metres, and still be a push of the same thing.
const MAX_SIDEWAYS: f64 = 0.12;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pushed {
    object: String,
    metres: Option<f64>,
}

impl Pushed {
    pub fn of(slot: &str) -> Self {
        Self { object: slot.into(), metres: None }
    }
}

impl Check for Pushed {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        validate_metres(self.metres)
    }

    /// What was pulled must go back to where it was, by a grasp or by shut fingers. Anything else needs a grasp.
    fn check(&self, context: &Context) -> Finding {
        let track = context.track(&self.object)?;
        let least = self.metres.unwrap_or(DEFAULT_METRES);
        let is_a_pull =
            |it: &&GripMotion| it.track == Some(track.id) && displacement(it).norm() >= least && !goes_forward(it);
        let last_pull = context.window.grip_motions.iter().filter(|it| it.began <= context.since).rfind(is_a_pull);
        let measure = |motion: &GripMotion| match last_pull {
            Some(pull) => push_back(context.window, motion, pull, least, &track.class),
            None if motion.track == Some(track.id) && goes_forward(motion) => {
                Some(stroke(context.window, motion, displacement(motion).norm(), least, &track.class))
            }
            None => None,
        };
        first_holding(new_motions(context).filter_map(measure))
            .unwrap_or_else(|| Err(Unmet::False(format!("the {} has not been pushed", track.at_rest()))))
    }
}

/// Whether `motion` undoes `pull`. `None` if it ends too far to the side to be about the same thing.
fn push_back(window: &Window, motion: &GripMotion, pull: &GripMotion, least: f64, name: &str) -> Option<Finding> {
    let outwards = displacement(pull).normalize();
    let from_home = space::vector(motion.end) - space::vector(pull.origin.position);
    let shortfall = from_home.dot(&outwards);
    let is_in_line = (from_home - outwards * shortfall).norm() <= MAX_SIDEWAYS;
    if !is_in_line {
        return None;
    }
    let finding = stroke(window, motion, -displacement(motion).dot(&outwards), least, name);
    if finding.is_ok() && shortfall > MAX_SHORTFALL {
        return Some(Err(Unmet::False(format!(
            "the {name} is {:.0} cm short of where it was pulled from",
            100.0 * shortfall
        ))));
    }
    Some(finding)
}
