//! The executor as a state machine: inputs go in through `handle_*`, and each cycle's commands come out of `poll`.
//!
//! `now` is on any steady clock. Whatever is wrong, the arm holds in one way: no further trajectory is sent,
//! but for the one that stops a blocked arm from pushing.

mod drive;
mod envelope;
mod freshness;
mod grip;
mod hold;
mod home;
mod inputs;
mod interruptions;
mod link;
mod motion;
mod path;
mod permission;
mod pilot;
mod playback;
mod run;
mod steps;

use std::time::Duration;

use anyhow::Result;
use drive::Halt;
pub use envelope::{Envelope, REST_WITHIN, State};
use gamma_bank::Bank;
use gamma_episode::Directive;
use gamma_world::stamp::Stamp;
use grip::Grip;
pub use hold::{Hold, Input, Latch, Obstacle};
use inputs::RobotState;
pub use inputs::gripper_timeout;
use link::ControllerLink;
use motion::Motion;
pub use motion::Trajectory;
use permission::Permission;
use pilot::Pilot;
pub use playback::check_numbers;
use run::Run;

use crate::{
    Joints, Robot, Urdf,
    embodiment::{Camera, Embodiment, Measured},
    limits::{StallWatch, TrackingLimit},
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
    link: ControllerLink,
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
    /// Where the last trajectory ends, unless the controller has stopped since, and when.
    rest: Option<Joints>,
    rests_at: Option<Duration>,
    is_in_episode: bool,
    /// From a motion's start until its task and its episode are over. An interruption in that time latches a hold.
    is_engaged: bool,
    /// From a motion's start until the arm is seen at rest where it was sent.
    may_push: bool,
    /// As of this cycle.
    is_resisted: bool,
    tracking: TrackingLimit,
    stalls: StallWatch,
    hold: Option<Hold>,
}

impl Controller {
    pub fn new(robot: Robot, embodiment: Embodiment, settings: Settings) -> Result<Self> {
        let arm = robot.arm_to_drive()?.clone();
        embodiment.check_joints(&arm)?;
        Ok(Self {
            envelope: None,
            state: RobotState::new(arm.names(), robot.gripper.clone(), settings.state_timeout),
            link: ControllerLink::new(arm.trajectory_topic.clone(), settings.state_timeout),
            grip: Grip::new(robot.gripper.clone(), settings.is_dry_run),
            stalls: StallWatch::new(arm.joints.len(), arm.sag),
            permission: Permission::new(&settings),
            tracking: TrackingLimit::new(arm.tracking_error, LATCH_AFTER),
            robot,
            arm,
            embodiment,
            settings,
            task: None,
            run: None,
            progress: Default::default(),
            obstacle: None,
            latch: None,
            failure: None,
            pilot: Pilot::default(),
            motion: None,
            rest: None,
            rests_at: None,
            is_in_episode: false,
            is_engaged: false,
            may_push: false,
            is_resisted: false,
            hold: None,
        })
    }

    /// Only the first description that fits the robot file is taken.
    pub fn handle_description(&mut self, urdf: &Urdf) -> Result<()> {
        if self.envelope.is_none() {
            let Settings { speed_scale, cycle, .. } = self.settings;
            self.envelope = Some(Envelope::new(&self.robot, urdf, speed_scale, cycle)?);
        }
        Ok(())
    }

    pub fn handle_joints(&mut self, names: &[String], positions: &[f64], stamp: Stamp, now: Duration) {
        self.state.handle(names, positions, stamp, self.may_push, now);
    }

    /// A message of the trajectory controller's state. With no stamp, only that topic's publisher has been found.
    pub fn handle_controller_state(&mut self, stamp: Option<Stamp>, now: Duration) {
        self.link.handle_state(stamp, now);
    }

    /// Whether anything subscribes to the trajectories.
    pub fn set_subscribed(&mut self, has_subscriber: bool) {
        self.link.has_subscriber = has_subscriber;
    }

    /// An episode's next task comes by itself, so an interruption between two of them latches a hold too.
    pub fn set_in_episode(&mut self, is_in_episode: bool) {
        self.is_in_episode = is_in_episode;
    }

    pub fn handle_frame(&mut self, camera: &Camera, stamp: Stamp, now: Duration) {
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
        self.grip.forget_command();
    }

    /// Holds until [`Self::resume`]. The first cause is the one that is kept.
    pub fn latch(&mut self, cause: Latch) {
        self.latch.get_or_insert(cause);
    }

    /// Ends a latched hold, and gives its cause. The error says why it does not.
    pub fn resume(&mut self, now: Duration) -> Result<Latch, String> {
        // Whatever was lost before now is what the operator answers.
        self.watch_drivers(now);
        if self.is_latched() && self.is_engaged {
            self.check_drivers(now).map_err(|hold| format!("recover the arm first, as {hold}"))?;
        }
        self.latch.take().ok_or_else(|| "no hold is latched".into())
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
        self.state.measured(self.envelope.as_ref()?, now).ok()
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
        self.watch_drivers(now);
        let relief = self.watch_resistance(cycle, now);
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
            self.is_engaged = !self.settings.is_dry_run;
            self.may_push = !self.settings.is_dry_run;
        } else if self.motion.as_ref().is_none_or(Motion::is_at_rest) {
            self.tracking.forget();
            commands.trajectory = relief;
        }
        if let Some((time, rest)) = commands.trajectory.as_ref().and_then(|trajectory| trajectory.points.last()) {
            self.rest = Some(rest.positions.clone());
            self.rests_at = Some(now + *time);
        }
        commands
    }
}
