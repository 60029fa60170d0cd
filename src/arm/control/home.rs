//! The way to the pose that the policy's episodes start from.

use super::{playback::Situation, run::Step};
use crate::Joints;

/// In radians: a commanded position this close to home is there.
const AT_HOME: f64 = 1e-3;

pub fn homeward(home: Option<&Vec<f64>>, is_dry_run: bool, at: &Situation) -> Step {
    let Some(home) = home.map(|home| Joints::from_column_slice(home)) else {
        return Step::End(Err("neither the robot file nor the embodiment has a `home`".into()));
    };
    let home = match at.envelope.checked(&home, at.commanded) {
        Ok(home) => home,
        Err(why) => return Step::End(Err(why)),
    };
    let is_there = is_dry_run || (&home - &at.measured.joints).amax() < 2.0 * at.envelope.sag;
    if is_there && (&home - at.commanded).amax() < AT_HOME { Step::End(Ok(())) } else { Step::Toward(home) }
}
