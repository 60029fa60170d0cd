//! A controller, an arm and a policy. Every millisecond of the arm's motion is checked against the robot file.

use std::{
    collections::VecDeque,
    f64::consts::{PI, TAU},
    fs,
    time::Duration,
};

use gamma_arm::{
    Joints, Kinematics, Robot, Urdf,
    control::{Controller, Latch, REST_WITHIN, Settings, State, Task, Trajectory},
    embodiment::{Camera, Embodiment, Measured},
    policy::{Chunk, PolicyError},
};
use gamma_bank::step::Subgoal;
use gamma_episode::Directive;
use gamma_text::yaml::TextFile;
use gamma_world::{stamp::Stamp, window::Tick};

use crate::urdf::urdf;

pub const START: [f64; 7] = [0.0, 0.0, 0.0, -2.0, 0.0, 2.0, 0.8];
/// The robot's clock has nothing to do with ours.
pub const ROBOT_CLOCK: Stamp = Stamp(1_000_000_000_000);

pub type Policy = Box<dyn FnMut(&Measured) -> Result<Chunk, PolicyError>>;

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn config(path: &str) -> TextFile {
    TextFile {
        name: path.into(),
        text: fs::read_to_string(format!("{}/../../config/{path}.yaml", env!("CARGO_MANIFEST_DIR"))).unwrap(),
    }
}

pub struct Rig {
    pub controller: Controller,
    pub robot: Robot,
    pub kinematics: Kinematics,
    pub now: Duration,
    pub arm: State,
    pub policy: Policy,
    pub latency: Duration,
    /// Which of "joints", "stamps", "camera", "conductor" and "executor" have stalled, whether the arm is "blocked", and
    /// whether its "controller" is inactive.
    pub faults: Vec<&'static str>,
    /// By how much every second poll is late.
    pub jitter: Duration,
    /// How old the joint states' stamps are as they come.
    pub stamp_delay: Duration,
    /// Whether the controller publishes its state while it is active, as one of ros2_control does.
    pub has_controller_state: bool,
    /// Whether angles are reported from -π to π.
    pub wraps: bool,
    /// The last trajectory that the controller has taken.
    followed: Option<Trajectory>,
    pub sent: Vec<(Duration, Trajectory)>,
    pub gripper: Vec<bool>,
    /// Of one finger. It stops at `thing` as it closes.
    pub finger: f64,
    pub thing: f64,
    pub widest: f64,
    pub endings: Vec<Result<(), String>>,
    settings: Settings,
    pub measured: Joints,
    reply: Option<(Duration, Result<Chunk, PolicyError>)>,
}

impl Rig {
    pub fn new(embodiment: &str, speed_scale: f64, policy: Policy) -> Self {
        Self::with_state_timeout(embodiment, speed_scale, policy, ms(150))
    }

    pub fn with_state_timeout(embodiment: &str, speed_scale: f64, policy: Policy, state_timeout: Duration) -> Self {
        let robot = Robot::parse(&config("robots/panda")).unwrap();
        Self::of(robot, &urdf(), embodiment, speed_scale, policy, state_timeout)
    }

    pub fn of(
        robot: Robot,
        urdf: &str,
        embodiment: &str,
        speed_scale: f64,
        policy: Policy,
        state_timeout: Duration,
    ) -> Self {
        let settings = Settings {
            is_dry_run: false,
            speed_scale,
            cycle: ms(10),
            cameras: vec![Camera::Front],
            state_timeout,
            camera_timeout: ms(500),
            subgoal_timeout: ms(2400),
            policy_timeout: ms(2000),
        };
        let embodiment = Embodiment::parse(&config(&format!("embodiments/{embodiment}"))).unwrap();
        let mut controller = Controller::new(robot.clone(), embodiment, settings.clone()).unwrap();
        controller.handle_description(&Urdf::parse(urdf).unwrap()).unwrap();
        controller.set_task(Some(Task::Subgoal { episode: "one".into() }));
        let arm = State::at_rest(Joints::from_row_slice(&START));
        Self {
            controller,
            kinematics: Kinematics::new(urdf, &robot.hand).unwrap(),
            robot,
            now: Duration::ZERO,
            measured: arm.positions.clone(),
            arm,
            policy,
            latency: ms(300),
            faults: vec![],
            jitter: Duration::ZERO,
            stamp_delay: Duration::ZERO,
            sent: vec![],
            gripper: vec![],
            finger: 0.04,
            thing: 0.0,
            widest: 0.04,
            has_controller_state: true,
            wraps: false,
            followed: None,
            endings: vec![],
            settings,
            reply: None,
        }
    }

    /// With a policy that turns the first joint at 0.3 rad/s, one second into that.
    pub fn turning() -> Self {
        let mut rig = Self::new("robomme", 0.25, Box::new(|measured| Ok(turn(measured, 0.3))));
        // Far enough back for some seconds of it inside the workspace.
        rig.place_joint(0, -0.8);
        rig.run(1000);
        assert!(rig.arm.velocities[0] > 0.2, "{}", rig.hold());
        rig
    }

    pub fn place_joint(&mut self, joint: usize, position: f64) {
        self.arm.positions[joint] = position;
        self.measured[joint] = position;
    }

    /// The hold's sentence. Empty while the arm acts.
    pub fn hold(&self) -> String {
        self.controller.hold().map(ToString::to_string).unwrap_or_default()
    }

    pub fn run(&mut self, milliseconds: u64) {
        for _ in 0..milliseconds {
            self.now += ms(1);
            if self.faults.contains(&"controller") {
                // As it is activated, it holds the arm where that is.
                self.followed = None;
                self.arm = State::at_rest(self.measured.clone());
            }
            self.follow();
            let stride = if self.gripper.last() == Some(&true) { -1e-4 } else { 1e-4 };
            self.finger = (self.finger + stride).clamp(self.thing, self.widest);
            self.publish();
            if let Some((_, reply)) = self.reply.take_if(|(due, _)| *due <= self.now) {
                self.controller.handle_reply(reply, self.now);
            }
            if [self.jitter.as_millis(), 10].contains(&(self.now.as_millis() % 20))
                && !self.faults.contains(&"executor")
            {
                self.poll();
            }
        }
    }

    /// Holds the joint states back for a while. They then come in order, five times as fast as they were measured.
    pub fn delay_joint_states(&mut self, milliseconds: u64) {
        self.faults.push("joints");
        let (names, mut backlog) = (self.robot.arm_to_drive().unwrap().names(), VecDeque::new());
        let released = self.now + ms(milliseconds);
        while self.now < released || !backlog.is_empty() {
            self.run(1);
            if self.now.as_millis().is_multiple_of(5) {
                backlog.push_back((self.measured.clone(), ROBOT_CLOCK + self.now));
            }
            if self.now >= released
                && let Some((joints, stamp)) = backlog.pop_front()
            {
                self.controller.handle_joints(&names, joints.as_slice(), stamp, self.now);
            }
        }
        self.faults.pop();
    }

    fn is_due(&self, period: u128, source: &str) -> bool {
        self.now.as_millis().is_multiple_of(period) && !self.faults.contains(&source)
    }

    fn publish(&mut self) {
        let stamp = ROBOT_CLOCK + self.now;
        if self.is_due(5, "joints") {
            let mut names =
                [self.robot.arm_to_drive().unwrap().names(), vec![self.robot.gripper.joints[0].clone()]].concat();
            if self.faults.contains(&"pairing") {
                names.insert(0, "base".into());
            }
            let reported = self.measured.map(|at| if self.wraps { (at + PI).rem_euclid(TAU) - PI } else { at });
            let stamp = if self.faults.contains(&"stamps") { ROBOT_CLOCK } else { stamp - self.stamp_delay };
            self.controller.handle_joints(&names, &[reported.as_slice(), &[self.finger]].concat(), stamp, self.now);
        }
        if self.has_controller_state {
            self.controller.handle_controller_state(self.is_due(10, "controller").then_some(stamp), self.now);
        }
        if self.is_due(33, "camera") {
            self.controller.handle_frame(&Camera::Front, stamp, self.now);
        }
        if self.is_due(50, "conductor") {
            let subgoal = Some(Subgoal { plan_step: 0, step: None, text: String::new() });
            let directive =
                Directive { tick: Tick { episode: "one".into(), ..Tick::default() }, subgoal, ..Directive::default() };
            self.controller.handle_directive(directive, self.now);
        }
    }

    fn poll(&mut self) {
        let commands = self.controller.poll(self.now);
        if let Some(measured) = commands.ask {
            assert!(
                self.reply.replace((self.now + self.latency, (self.policy)(&measured))).is_none(),
                "two requests are out"
            );
        }
        if let Some(trajectory) = commands.trajectory {
            let (end, last) = trajectory.points.last().unwrap();
            assert!(*end <= REST_WITHIN && last.is_at_rest() && trajectory.points.is_sorted_by(|a, b| a.0 < b.0));
            self.followed = Some(trajectory.clone());
            self.sent.push((self.now, trajectory));
        }
        self.gripper.extend(commands.gripper);
        self.endings.extend(commands.ending);
    }

    /// The cubic through the positions and velocities of the points on each side.
    fn follow(&mut self) {
        let Some(Trajectory { start, points }) = &self.followed else { return };
        let time = (ROBOT_CLOCK + self.now).seconds_since(*start);
        let next = points.windows(2).find(|pair| time < pair[1].0.as_secs_f64()).map_or_else(
            || points.last().unwrap().1.clone(),
            |pair| {
                let ((t0, a), (t1, b)) = (&pair[0], &pair[1]);
                let (span, t, way) = ((*t1 - *t0).as_secs_f64(), time - t0.as_secs_f64(), &b.positions - &a.positions);
                let square = (&way * 3.0 / span - &a.velocities * 2.0 - &b.velocities) / span;
                let cube = (&a.velocities + &b.velocities - way * 2.0 / span) / span.powi(2);
                State {
                    positions: &a.positions + &a.velocities * t + &square * t.powi(2) + &cube * t.powi(3),
                    velocities: &a.velocities + square * 2.0 * t + cube * 3.0 * t.powi(2),
                }
            },
        );
        let was_where_sent = self.measured == self.arm.positions;
        if was_where_sent {
            self.check(&next);
        }
        self.arm = next;
        if !self.faults.contains(&"blocked") {
            self.measured = self.arm.positions.clone();
        }
    }

    fn check(&self, next: &State) {
        const ROUNDING: f64 = 1.0 + 1e-6;
        let (arm, scale) = (self.robot.arm_to_drive().unwrap(), self.settings.speed_scale);
        for (at, (name, limits)) in arm.joints.iter().enumerate() {
            let (before, after) = (self.arm.velocities[at], next.velocities[at]);
            let is_braking = after.abs() < before.abs();
            let fastest = limits.velocity * scale * ROUNDING;
            let step = (next.positions[at] - self.arm.positions[at]).abs();
            assert!((limits.position[0]..=limits.position[1]).contains(&next.positions[at]), "{name} is outside");
            assert!(after.abs() <= fastest && step <= fastest / 1000.0, "{name} is too fast at {:?}", self.now);
            let most = limits.acceleration * if is_braking { 1.0 } else { scale } * ROUNDING;
            assert!((after - before).abs() * 1000.0 <= most, "{name} accelerates too hard at {:?}", self.now);
        }
        arm.workspace.check(&self.kinematics.hand(&next.positions).translation.vector).unwrap();
    }

    pub fn resume(&mut self) -> Result<Latch, String> {
        self.controller.resume(self.now)
    }

    /// How far the controller's set-point is from the arm, and so how hard it pushes.
    pub fn push(&self) -> f64 {
        (&self.arm.positions - &self.measured).amax()
    }

    pub fn last_sent(&self) -> Duration {
        self.sent.last().map_or(Duration::ZERO, |(at, _)| *at)
    }
}

/// A bundled file with one change.
pub fn edited(path: &str, from: &str, to: &str) -> TextFile {
    let file = config(path);
    assert!(file.text.contains(from), "{from}");
    TextFile { text: file.text.replacen(from, to, 1), ..file }
}

/// RoboMME's 20 absolute steps, in which the first joint turns at `speed`.
pub fn turn(measured: &Measured, speed: f64) -> Chunk {
    let step = |step: u8| [&[measured.joints[0] + speed * f64::from(step) / 20.0], &START[1..], &[1.0]].concat();
    (1..=20).map(step).collect()
}
