//! The way to the pose that the policy's episodes start from.

use super::{motion::SAG, playback::Situation, run::Step};
use crate::Joints;

/// In radians: a commanded position this close to home is there.
const AT_HOME: f64 = 1e-3;

pub fn homeward(home: Option<&Vec<f64>>, commanded: &Joints, is_dry_run: bool, at: &Situation) -> Step {
    let Some(home) = home.map(|home| Joints::from_column_slice(home)) else {
        return Step::End(Err("neither the robot file nor the embodiment has a `home`".into()));
    };
    let is_there = is_dry_run || (&home - &at.measured.joints).amax() < 2.0 * SAG;
    match at.envelope.check(&home) {
        Ok(()) if (&home - commanded).amax() >= AT_HOME || !is_there => Step::Toward(home),
        checked => Step::End(checked),
    }
}
