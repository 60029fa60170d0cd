//! Every limit of one arm together, and the two moves that stay within them.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::{
    Joints, Kinematics, Urdf,
    limits::{AccelerationLimit, PositionLimit, VelocityLimit, Workspace},
    robot::Robot,
};

/// Every trajectory is at rest this long after its stamp, so an arm whose executor has died is too.
pub const REST_WITHIN: Duration = Duration::from_millis(300);
/// The cycles that a trajectory has before it brakes.
pub const LEAD: u32 = 2;
/// The arm closes in on its target with this time constant, in seconds.
const PURSUIT: f64 = 0.08;

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub positions: Joints,
    pub velocities: Joints,
}

impl State {
    pub fn at_rest(positions: Joints) -> Self {
        Self { velocities: Joints::zeros(positions.len()), positions }
    }

    pub fn is_at_rest(&self) -> bool {
        self.velocities.amax() == 0.0
    }

    /// With constant acceleration, which a controller's cubic between the two states is exactly.
    fn after(&self, time: Duration, velocities: Joints) -> Self {
        Self { positions: &self.positions + (&self.velocities + &velocities) * (time.as_secs_f64() / 2.0), velocities }
    }
}

pub struct Envelope {
    pub kinematics: Kinematics,
    pub cycle: Duration,
    pub velocity: VelocityLimit,
    acceleration: AccelerationLimit,
    /// The robot's own, as a stop must not wait for the speed scale.
    braking: AccelerationLimit,
    pub position: PositionLimit,
    pub workspace: Workspace,
    /// In radians: a joint at rest stays this near its command, unless something resists it.
    pub sag: f64,
}

impl Envelope {
    pub fn new(robot: &Robot, urdf: &Urdf, speed_scale: f64, cycle: Duration) -> Result<Self> {
        let arm = robot.arm_to_drive()?;
        urdf.check_gripper(&robot.gripper)?;
        let cycles_to_brake = (REST_WITHIN.as_nanos() / cycle.as_nanos()).saturating_sub(LEAD.into()) as f64;
        ensure!(cycles_to_brake >= 1.0, "a cycle of {cycle:?} leaves no time to brake");
        let each = |limit: fn(&_) -> f64| Joints::from_iterator(arm.joints.len(), arm.joints.values().map(limit));
        let (fastest, braking) = (each(|joint| joint.velocity), each(|joint| joint.acceleration));
        let stoppable = &braking * (0.999 * cycles_to_brake * cycle.as_secs_f64());
        Ok(Self {
            kinematics: Kinematics::of(urdf, &robot.hand)?.in_order(&arm.names())?,
            cycle,
            velocity: VelocityLimit((fastest * speed_scale).inf(&stoppable)),
            acceleration: AccelerationLimit(&braking * speed_scale),
            braking: AccelerationLimit(braking),
            position: arm.position_limit(|joint| urdf.is_continuous(joint)),
            workspace: arm.workspace,
            sag: arm.sag,
        })
    }

    /// Says which joint or axis a target would take outside, and how far.
    pub fn check(&self, target: &Joints) -> Result<(), String> {
        self.position.check(target)?;
        self.workspace.check(&self.kinematics.hand(target).translation.vector)
    }

    /// The nearest positions that give the pose of `target`, if they are within the limits.
    pub fn checked(&self, target: &Joints, from: &Joints) -> Result<Joints, String> {
        let target = self.position.short_way_to(target, from)?;
        self.check(&target).map(|()| target)
    }

    /// One cycle towards the target. `None` if from there the arm could no longer stop inside its limits.
    pub fn toward(&self, from: &State, target: &Joints) -> Option<State> {
        let way = target - &from.positions;
        let wanted = self.acceleration.stopping_within(self.velocity.scaled(&way / PURSUIT), &way);
        let next =
            from.after(self.cycle, self.acceleration.scaled(&from.velocities, &wanted, self.cycle.as_secs_f64()));

        let hand = |state: &State| self.kinematics.hand(&state.positions).translation.vector;
        let (rest, end) = (self.stopped(from).1, self.stopped(&next).1);
        // The way to a rest is straight for the joints, and bends for the hand.
        let on_the_way = |state: &State| [&next, state].map(hand);
        let halfway = State::at_rest((&next.positions + &end.positions) / 2.0);
        let is_inside = self.position.allows(&rest.positions, &end.positions)
            && self.workspace.allows(&hand(&rest), &hand(&end))
            && on_the_way(&halfway).iter().all(|place| self.workspace.allows(&hand(from), place));
        (is_inside && end.positions.iter().all(|position| position.is_finite())).then_some(next)
    }

    /// How long braking takes, in whole cycles, and where it ends.
    pub fn stopped(&self, from: &State) -> (Duration, State) {
        let time = self.cycle * self.cycles_to_stop(from);
        (time, from.after(time, Joints::zeros(from.velocities.len())))
    }

    /// One cycle of a braking that has `left` to go.
    pub fn braked(&self, from: &State, left: Duration) -> State {
        let cycles = left.div_duration_f64(self.cycle).max(1.0);
        from.after(self.cycle, &from.velocities * ((cycles - 1.0) / cycles))
    }

    fn cycles_to_stop(&self, from: &State) -> u32 {
        (self.braking.seconds_to_stop(&from.velocities) / self.cycle.as_secs_f64()).ceil() as u32
    }
}
