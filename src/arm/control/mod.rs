//! The executor as a state machine: inputs go in through `handle_*`, and each cycle's commands come out of `poll`.
//!
//! `now` is on any steady clock. Whatever is wrong, the arm holds in one way: no further trajectory is sent.

mod drive;
mod envelope;
mod grip;
mod hold;
mod home;
mod inputs;
mod motion;
mod path;
mod permission;
mod pilot;
mod playback;
mod run;

use std::time::Duration;

use anyhow::{Result, ensure};
use drive::Halt;
pub use envelope::{Envelope, REST_WITHIN, State};
use gamma_bank::Bank;
use gamma_episode::Directive;
use gamma_world::stamp::Stamp;
use grip::Grip;
pub use hold::{Hold, Input, Latch, Obstacle};
use inputs::RobotState;
pub use inputs::gripper_timeout;
use motion::Motion;
pub use motion::Trajectory;
use permission::Permission;
use pilot::Pilot;
pub use playback::check_numbers;
use run::Run;

use crate::{
    Kinematics, Robot,
    embodiment::{Camera, Embodiment, Measured},
    limits::TrackingLimit,
    policy::{Chunk, PolicyError},
    primitive::Primitive,
    robot::Arm,
};

/// A tracking error latches once it has lasted this long. A late measurement or a servo's overshoot lasts less.
const LATCH_AFTER: Duration = Duration::from_millis(300);

#[derive(Clone, Debug)]
pub struct Settings {
    /// In a dry run no command reaches the arm, so it is not expected to follow.
    pub is_dry_run: bool,
    pub speed_scale: f64,
    pub cycle: Duration,
    /// The cameras whose frames must be fresh.
    pub cameras: Vec<Camera>,
    pub state_timeout: Duration,
    pub camera_timeout: Duration,
    pub subgoal_timeout: Duration,
    /// How old the observation behind a chunk may be as it comes.
    pub policy_timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// Act on the policy's chunks, while the directives of this episode allow it.
    Subgoal {
        episode: String,
    },
    /// Do one primitive, while the directives of this episode allow it. With an empty episode it needs none.
    Primitive {
        episode: String,
        primitive: Primitive,
    },
    Home,
}

/// One cycle's work for the caller.
#[derive(Debug, Default)]
pub struct Commands {
    pub trajectory: Option<Trajectory>,
    /// Whether to close the gripper, if that has changed.
    pub gripper: Option<bool>,
    /// The state to ask the policy with. Its reply must be handed in, whatever it is.
    pub ask: Option<Measured>,
    /// How the task has ended, if it has.
    pub ending: Option<Result<(), String>>,
}

pub struct Controller {
    robot: Robot,
    arm: Arm,
    embodiment: Embodiment,
    settings: Settings,
    /// `None` until the robot's description has come.
    envelope: Option<Envelope>,
    state: RobotState,
    permission: Permission,
    task: Option<Task>,
    run: Option<Run>,
    grip: Grip,
    /// The episode of the last bank, and the step that is due by it.
    progress: (String, u32),
    obstacle: Option<Obstacle>,
    latch: Option<Latch>,
    /// Why the policy's last reply ends the task, until the next cycle does so.
    failure: Option<String>,
    pilot: Pilot,
    motion: Option<Motion>,
    last_sent: Duration,
    tracking: TrackingLimit,
    is_closed: Option<bool>,
    hold: Option<Hold>,
}

impl Controller {
    pub fn new(robot: Robot, embodiment: Embodiment, settings: Settings) -> Result<Self> {
        let arm = robot.arm_to_drive()?.clone();
        let (ours, theirs) = (arm.joints.len(), embodiment.joints);
        ensure!(
            ours == theirs,
            "the robot file lists {ours} joints, and the embodiment has {theirs}; one omits a joint, or is another arm's"
        );
        Ok(Self {
            envelope: None,
            state: RobotState::new(arm.names(), robot.gripper.clone()),
            permission: Permission::new(&settings),
            tracking: TrackingLimit::new(arm.tracking_error, LATCH_AFTER),
            robot,
            arm,
            embodiment,
            settings,
            task: None,
            run: None,
            grip: Grip::default(),
            progress: Default::default(),
            obstacle: None,
            latch: None,
            failure: None,
            pilot: Pilot::default(),
            motion: None,
            last_sent: Duration::ZERO,
            is_closed: None,
            hold: None,
        })
    }

    /// Only the first description that fits the robot file is taken.
    pub fn handle_description(&mut self, urdf: &str) -> Result<()> {
        if self.envelope.is_none() {
            let Settings { speed_scale, cycle, .. } = self.settings;
            self.envelope =
                Some(Envelope::new(&self.arm, Kinematics::new(urdf, &self.robot.hand)?, speed_scale, cycle)?);
        }
        Ok(())
    }

    pub fn handle_joints(&mut self, names: &[String], positions: &[f64], stamp: Stamp, now: Duration) {
        self.state.handle(names, positions, stamp, now);
    }

    pub fn handle_frame(&mut self, camera: Camera, stamp: Stamp, now: Duration) {
        self.permission.handle_frame(camera, stamp, now);
    }

    pub fn handle_directive(&mut self, directive: Directive, now: Duration) {
        self.permission.handle_directive(directive, now);
    }

    pub fn handle_bank(&mut self, bank: &Bank) {
        self.progress = (bank.tick().episode.clone(), bank.beliefs().plan_step());
    }

    pub fn handle_reply(&mut self, reply: Result<Chunk, PolicyError>, now: Duration) {
        self.failure = self.pilot.handle_reply(reply, self.settings.policy_timeout, now).err();
    }

    /// What was asked or planned for the last task is dropped.
    pub fn set_task(&mut self, task: Option<Task>) {
        self.run = match &task {
            Some(Task::Primitive { primitive, .. }) => Some(Run::new(primitive.clone(), self.arm.tracking_error)),
            _ => None,
        };
        self.task = task;
        self.failure = None;
        self.pilot.drop_all();
    }

    /// While there is an obstacle, no subgoal or primitive is acted on.
    pub fn set_obstacle(&mut self, obstacle: Option<Obstacle>) {
        self.obstacle = obstacle;
    }

    /// The gripper did not take its last command, so the next step sends it again.
    pub fn forget_gripper(&mut self) {
        self.is_closed = None;
    }

    /// Holds until [`Self::resume`]. The first cause is the one that is kept.
    pub fn latch(&mut self, cause: Latch) {
        self.latch.get_or_insert(cause);
    }

    /// Ends a latched hold, and gives its cause. `None` if there was none.
    pub fn resume(&mut self) -> Option<Latch> {
        self.latch.take()
    }

    pub fn is_latched(&self) -> bool {
        self.latch.is_some()
    }

    /// As of the last poll. `None` while the arm acts.
    pub fn hold(&self) -> Option<&Hold> {
        self.hold.as_ref()
    }

    pub fn policy_latency(&self) -> Duration {
        self.pilot.latency
    }

    /// The joints and the gripper's width, while they are fresh.
    pub fn measured(&self, now: Duration) -> Option<Measured> {
        self.state.measured(&self.envelope.as_ref()?.kinematics, self.settings.state_timeout, now).ok()
    }

    pub fn robot_time(&self, now: Duration) -> Stamp {
        self.state.clock_origin() + now
    }

    /// To be called at each multiple of the cycle.
    pub fn poll(&mut self, now: Duration) -> Commands {
        // A poll that comes late in a cycle counts for the next, as its trajectory would come too late for this one.
        let cycle = (now.div_duration_f64(self.settings.cycle) + 0.3) as u64;
        if let (Some(motion), Some(envelope)) = (&mut self.motion, &self.envelope) {
            motion.catch_up(envelope, cycle);
        }
        let mut commands = Commands::default();
        self.hold = match self.drive(cycle, now, &mut commands) {
            Ok(()) => None,
            Err(Halt::Hold(hold)) => Some(hold),
            Err(Halt::End(ending)) => {
                let hold = match &ending {
                    Err(why) => Hold::TaskFailed(why.clone()),
                    Ok(()) if self.task == Some(Task::Home) => Hold::AtHome,
                    Ok(()) => Hold::NoGoal,
                };
                self.set_task(None);
                commands.ending = Some(ending);
                Some(hold)
            }
        };
        if commands.trajectory.is_some() {
            self.last_sent = now;
        } else if self.motion.as_ref().is_some_and(Motion::is_at_rest) {
            self.tracking.forget();
        }
        commands
    }
}
