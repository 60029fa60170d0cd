//! Time-outs and latches, with the nodes' defaults, as they act on a primitive.

use std::{sync::Arc, time::Duration};

use gamma_arm::{
    Joints, Kinematics, Robot,
    control::{Hold, Input, Latch, Obstacle, Settings},
    embodiment::{Camera, Embodiment},
    primitive::{Effect, Fault, Primitive},
    space,
};
use gamma_episode::{Directive, Episode};
use gamma_execution::{
    defaults,
    executor::{Arbiter, Drivers, Finished},
};
use gamma_storage::messages::{Header, JointState};
use gamma_world::stamp::Stamp;

use crate::{
    kitchen::{self, config},
    urdf::urdf,
};

const CYCLE: Duration = Duration::from_millis(20);
const START: [f64; 7] = [0.0, 0.0, 0.0, -2.0, 0.0, 2.0, 0.8];

/// An arbiter, and an arm that goes where it is sent.
struct Rig {
    arbiter: Arbiter<&'static str>,
    robot: Robot,
    now: Duration,
    joints: Joints,
    /// `None` while the conductor is silent.
    directive: Option<Directive>,
    has_camera: bool,
    /// In radians a cycle: something turns the first joint, and the arm follows no command.
    push: f64,
    last_sent: Duration,
}

impl Rig {
    fn new(first_episode: &Episode) -> Self {
        let pack = kitchen::pack();
        let settings = Settings {
            is_dry_run: false,
            speed_scale: 0.25,
            cycle: CYCLE,
            cameras: vec![Camera::Front],
            state_timeout: defaults::STATE_MAX_AGE.value,
            camera_timeout: defaults::CAMERA_MAX_AGE.value,
            subgoal_timeout: defaults::subgoal_timeout(pack.spec().tick, defaults::SUBGOAL_MAX_TICKS.value),
            policy_timeout: defaults::CHUNK_MAX_AGE.value,
        };
        let robot = Robot::parse(&config("robots/panda.yaml")).unwrap();
        let embodiment = Arc::new(Embodiment::parse(&config("embodiments/robomme.yaml")).unwrap());
        let mut arbiter = Arbiter::new(pack, &robot, embodiment, settings, defaults::STARTUP_TIMEOUT.value).unwrap();
        arbiter.handle_description(&urdf()).unwrap();
        arbiter.handle_episode(first_episode);
        Self {
            arbiter,
            robot,
            now: Duration::ZERO,
            joints: Joints::from_row_slice(&START),
            directive: Some(kitchen::directive()),
            has_camera: true,
            push: 0.0,
            last_sent: Duration::ZERO,
        }
    }

    /// A moment into a move that takes some seconds.
    fn moving() -> Self {
        let mut rig = Self::new(&kitchen::episode());
        let mut hand = Kinematics::new(&urdf(), &rig.robot.hand).unwrap().hand(&rig.joints);
        hand.translation.y += 0.4;
        rig.perform(Primitive::Move(space::pose(&hand)));
        rig.run(0.2);
        assert_eq!(rig.arbiter.hold(), None);
        rig
    }

    fn perform(&mut self, primitive: Primitive) {
        self.arbiter.handle_primitive("primitive", kitchen::episode().id, primitive);
    }

    fn run(&mut self, seconds: f64) {
        let end = self.now + Duration::from_secs_f64(seconds);
        while self.now < end {
            self.now += CYCLE;
            self.publish();
            let trajectory = self.arbiter.poll_cycle(Drivers::default(), self.now).trajectory;
            self.joints[0] += self.push;
            if let Some(trajectory) = trajectory {
                self.last_sent = self.now;
                if self.push == 0.0 {
                    self.joints = trajectory.points[1].1.positions.clone();
                }
            }
        }
    }

    fn publish(&mut self) {
        let stamp = Stamp(0) + self.now;
        let state = JointState {
            header: Header { stamp, ..Header::default() },
            name: [self.robot.arm_to_drive().unwrap().names(), vec!["panda_finger_joint1".into()]].concat(),
            position: [self.joints.as_slice(), &[0.04]].concat(),
            ..JointState::default()
        };
        self.arbiter.handle_joints(&state, self.now);
        if self.has_camera {
            self.arbiter.handle_frame(&Camera::Front, stamp, self.now);
        }
        if let Some(directive) = &self.directive {
            self.arbiter.handle_directive(directive.clone(), self.now);
        }
    }

    /// The primitive's, if it has ended.
    fn result(&mut self) -> Option<Result<Effect, Fault>> {
        match self.arbiter.poll_finished()? {
            Finished::Primitive(_, result) => Some(result),
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_silent_camera_holds_a_primitive_after_its_time_out_and_until_it_is_back() {
    let mut rig = Rig::moving();
    let limit = defaults::CAMERA_MAX_AGE.value;
    let silent_from = rig.now;
    rig.has_camera = false;
    rig.run(10.0);
    assert_eq!(rig.arbiter.hold(), Some(&Hold::Stale { input: Input::Camera(Camera::Front), limit }));
    assert_eq!(rig.last_sent, silent_from + limit);
    assert_eq!(rig.result(), None);

    rig.has_camera = true;
    rig.run(10.0);
    assert!(rig.result().unwrap().is_ok());
}

#[test]
fn a_silent_conductor_holds_a_subgoal_after_three_ticks() {
    let mut rig = Rig::new(&kitchen::episode());
    rig.arbiter.handle_subgoal("subgoal", kitchen::goal());
    rig.run(0.1);
    assert_eq!(rig.arbiter.hold(), Some(&Hold::AwaitingPolicy));
    rig.directive = None;
    rig.run(2.4);
    assert_eq!(rig.arbiter.hold(), Some(&Hold::PolicyOverdue { limit: defaults::CHUNK_MAX_AGE.value }));
    rig.run(0.02);
    assert_eq!(rig.arbiter.status().hold, "the conductor has not renewed the subgoal for over 2.4s");
}

#[test]
fn a_primitive_waits_for_a_cameras_first_message_only_while_the_node_is_new() {
    let mut rig = Rig::new(&kitchen::episode());
    rig.perform(Primitive::Check(vec![]));
    rig.run(defaults::STARTUP_TIMEOUT.value.as_secs_f64() - 0.1);
    assert_eq!(rig.arbiter.hold(), Some(&Hold::Obstacle(Obstacle::NoCameraInfo)));
    rig.run(0.2);
    assert_eq!(rig.result(), Some(Err(Fault::Refused("no CameraInfo has come; check `camera_info_topic`".into()))));
}

#[test]
fn a_stopped_primitive_neither_moves_nor_ends_until_the_operator_resumes() {
    let mut rig = Rig::moving();
    let stopped_at = rig.now;
    rig.arbiter.stop();
    rig.run(60.0);
    assert_eq!(rig.arbiter.status().hold, "the operator has stopped the arm; `gamma resume` ends this hold");
    assert_eq!((rig.last_sent, rig.result()), (stopped_at, None));

    assert_eq!(rig.arbiter.resume(rig.now), Ok(Latch::Stopped));
    rig.run(10.0);
    assert!(rig.result().unwrap().is_ok());
}

#[test]
fn an_arm_that_is_pushed_away_latches_and_its_primitive_fails_once_the_operator_resumes() {
    let mut rig = Rig::moving();
    rig.push = -0.05;
    rig.run(0.5);
    rig.push = 0.0;
    rig.run(10.0);
    assert!(
        matches!(rig.arbiter.hold(), Some(Hold::Latched(Latch::Tracking { joint, .. })) if joint == "panda_joint1")
    );
    assert_eq!(rig.result(), None);

    rig.arbiter.resume(rig.now).unwrap();
    rig.run(10.0);
    let result = rig.result();
    assert!(matches!(&result, Some(Err(Fault::Failed(why))) if why.contains("met resistance")), "{result:?}");
}

#[test]
fn an_executor_that_starts_in_the_middle_of_an_episode_latches() {
    let mut rig = Rig::new(&Episode { ticks: 7, ..kitchen::episode() });
    rig.perform(Primitive::Open);
    rig.run(5.0);
    assert_eq!(rig.arbiter.hold(), Some(&Hold::Latched(Latch::Respawned)));
    assert_eq!(rig.result(), None);
}

#[test]
fn a_subgoal_takes_the_arm_from_a_primitive_and_keeps_others_out() {
    let mut rig = Rig::moving();
    rig.arbiter.handle_subgoal("subgoal", kitchen::goal());
    rig.run(0.02);
    assert_eq!(rig.result(), Some(Err(Fault::Refused("a goal has taken the arm".into()))));
    assert_eq!(rig.arbiter.running_subgoal(), Some(&"subgoal"));

    let busy = "the arm has a goal; cancel it first";
    rig.perform(Primitive::Open);
    assert_eq!(rig.result(), Some(Err(Fault::Refused(busy.into()))));
    assert_eq!(rig.arbiter.go_home(), Err(busy.into()));
}
