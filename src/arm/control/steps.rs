//! Where a step of a chunk leads. It stops at a limit, as the policy's own arm would have at a table or a wall.

use k::{Translation3, UnitQuaternion};

use super::envelope::Envelope;
use crate::{
    Joints,
    space::{Isometry, Vector},
};

/// A learned policy aims a little into the table, or past a joint's end. By more than this, in metres and in radians,
/// it has another robot or another table in mind.
const MOST_OUTSIDE_THE_WORKSPACE: f64 = 0.03;
const MOST_PAST_A_JOINTS_END: f64 = 0.05;

/// An error names the joint or the axis that `target` is far outside of.
pub fn after_absolute_step(from: &Joints, target: &Joints, envelope: &Envelope) -> Result<Joints, String> {
    let target = envelope.position.short_way_to(target, from)?;
    envelope.position.check_within(&target, MOST_PAST_A_JOINTS_END)?;
    let hand = envelope.kinematics.hand(&target).translation.vector;
    envelope.workspace.check_within(&hand, MOST_OUTSIDE_THE_WORKSPACE)?;
    Ok(after_joint_step(from, &(target - from), envelope))
}

/// `turns` are in radians.
pub fn after_joint_step(from: &Joints, turns: &Joints, envelope: &Envelope) -> Joints {
    let to = envelope.position.stop_of(from, &(from + turns));
    reached_within_limits(from, &to, envelope.kinematics.hand(&to), envelope)
}

/// `shift` and the rotation vector `turn` are along the root's axes.
pub fn after_hand_step(from: &Joints, shift: Vector, turn: Vector, envelope: &Envelope) -> Joints {
    let hand = envelope.kinematics.hand(from);
    let place = Translation3::from(hand.translation.vector + shift);
    let goal = Isometry::from_parts(place, UnitQuaternion::from_scaled_axis(turn) * hand.rotation);
    reached_within_limits(from, from, goal, envelope)
}

/// The positions nearest to `guess` that take the hand as far towards `goal` as the workspace allows.
/// If the arm cannot reach that, it stays at `from`.
fn reached_within_limits(from: &Joints, guess: &Joints, mut goal: Isometry, envelope: &Envelope) -> Joints {
    let start = envelope.kinematics.hand(from).translation.vector;
    goal.translation.vector = envelope.workspace.stop_of(&start, &goal.translation.vector);
    match envelope.kinematics.reach(&goal, guess) {
        Some(reached) if envelope.position.allows(from, &reached) => reached,
        _ => from.clone(),
    }
}
