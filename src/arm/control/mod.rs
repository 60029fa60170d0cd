//! The executor as a state machine: inputs go in through `handle_*`, and each cycle's commands come out of `poll`.
//!
//! `now` is on any steady clock. Whatever is wrong, the arm holds in one way: no further trajectory is sent.

mod envelope;
mod grip;
mod inputs;
mod motion;
mod path;
mod pilot;
mod playback;
mod run;

use std::time::Duration;

use anyhow::{Result, ensure};
pub use envelope::{Envelope, REST_WITHIN, State};
use gamma_memory::{bank::Bank, beliefs::Beliefs, episode::Directive, stamp::Stamp};
use grip::Grip;
pub use inputs::Freshness;
use inputs::RobotState;
use motion::Motion;
pub use motion::Trajectory;
use pilot::Pilot;
use playback::Situation;
pub use playback::check_numbers;
use run::{Progress, Run, Step};

use crate::{
    Joints, Kinematics, Robot,
    embodiment::{Camera, Embodiment, Measured},
    limits::TrackingLimit,
    policy::{Chunk, PolicyError},
    primitive::Primitive,
    robot::Arm,
};

/// In radians: a commanded position this close to home is there.
const AT_HOME: f64 = 1e-3;
/// An arm sags by less. After a rest, a motion goes on from the last command, and else from where the arm is.
const SAG: f64 = 0.02;
/// Seconds by which the robot's clock may stray from ours within one motion.
const CLOCK_DRIFT: f64 = 0.1;
/// A measurement that comes late, or a servo's overshoot, lasts less.
const LATCH_AFTER: Duration = Duration::from_millis(300);
pub const NO_GOAL: &str = "there is no goal";

#[derive(Clone, Debug)]
pub struct Settings {
    /// The arm does not follow, and so is not expected to.
    pub is_dry_run: bool,
    pub speed_scale: f64,
    pub cycle: Duration,
    /// Those that must be fresh.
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
    /// The same directives rule it, unless the episode is empty.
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
    /// Or why there is none.
    envelope: Result<Envelope, String>,
    state: RobotState,
    cameras: Vec<(Camera, Freshness)>,
    directive: (Directive, Duration),
    task: Option<Task>,
    run: Option<Run>,
    grip: Grip,
    /// The episode of the last bank, and the step that is due by it.
    progress: (String, u32),
    /// A reason of the caller's for which no subgoal may be acted on.
    pub obstacle: Option<String>,
    latch: Option<String>,
    failure: Option<String>,
    pilot: Pilot,
    motion: Option<Motion>,
    last_sent: Duration,
    tracking: TrackingLimit,
    is_closed: Option<bool>,
    hold: String,
}

/// Why a cycle sends nothing.
enum Halt {
    Hold(String),
    End(Result<(), String>),
}

impl From<String> for Halt {
    fn from(why: String) -> Self {
        Self::Hold(why)
    }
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
            envelope: Err("no robot description has come; publish `robot_description`, or set `urdf`".into()),
            state: RobotState::new(arm.names(), robot.gripper.clone()),
            cameras: settings.cameras.iter().map(|camera| (*camera, Freshness::default())).collect(),
            tracking: TrackingLimit::new(arm.tracking_error, LATCH_AFTER),
            robot,
            arm,
            embodiment,
            settings,
            directive: Default::default(),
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
            hold: String::new(),
        })
    }

    /// Only the first that fits the robot file is taken.
    pub fn handle_description(&mut self, urdf: &str) -> Result<()> {
        if self.envelope.is_err() {
            let Settings { speed_scale, cycle, .. } = self.settings;
            self.envelope = Ok(Envelope::new(&self.arm, Kinematics::new(urdf, &self.robot.hand)?, speed_scale, cycle)?);
        }
        Ok(())
    }

    pub fn handle_joints(&mut self, names: &[String], positions: &[f64], stamp: Stamp, now: Duration) {
        self.state.handle(names, positions, stamp, now);
    }

    pub fn handle_frame(&mut self, camera: Camera, stamp: Stamp, now: Duration) {
        for (_, freshness) in self.cameras.iter_mut().filter(|(known, _)| *known == camera) {
            freshness.hear(stamp, now);
        }
    }

    pub fn handle_directive(&mut self, directive: Directive, now: Duration) {
        self.directive = (directive, now);
    }

    pub fn handle_bank(&mut self, bank: &Bank) {
        self.progress = (bank.tick().episode.clone(), Beliefs::of(bank).plan_step());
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
        (self.task, self.failure) = (task, None);
        self.pilot.drop_all();
    }

    /// The gripper did not take its last command, so the next step sends it again.
    pub fn forget_gripper(&mut self) {
        self.is_closed = None;
    }

    /// Holds until [`Self::resume`].
    pub fn latch(&mut self, why: &str) {
        self.latch.get_or_insert_with(|| format!("{why}; `gamma resume` ends this hold"));
    }

    pub fn resume(&mut self) -> Result<(), String> {
        self.latch.take().map(drop).ok_or_else(|| "no hold is latched".into())
    }

    pub fn is_latched(&self) -> bool {
        self.latch.is_some()
    }

    /// Empty while the arm acts.
    pub fn hold(&self) -> &str {
        &self.hold
    }

    pub fn policy_latency(&self) -> Duration {
        self.pilot.latency
    }

    /// The joints and the gripper's width, while they are fresh.
    pub fn measured(&self, now: Duration) -> Option<Measured> {
        self.state.measured(&self.envelope.as_ref().ok()?.kinematics, self.settings.state_timeout, now).ok()
    }

    pub fn robot_time(&self, now: Duration) -> Stamp {
        self.state.clock_origin() + now
    }

    /// To be called at each multiple of the cycle.
    pub fn poll(&mut self, now: Duration) -> Commands {
        // One that is called late in a cycle takes the next, as its trajectory would come too late for this one.
        let cycle = (now.div_duration_f64(self.settings.cycle) + 0.3) as u64;
        if let (Some(motion), Ok(envelope)) = (&mut self.motion, &self.envelope) {
            motion.catch_up(envelope, cycle);
        }
        let mut commands = Commands::default();
        self.hold = match self.drive(cycle, now, &mut commands) {
            Ok(()) => String::new(),
            Err(Halt::Hold(why)) => why,
            Err(Halt::End(ending)) => {
                let rest = if self.task == Some(Task::Home) { "the arm is at home" } else { NO_GOAL };
                self.set_task(None);
                commands.ending.insert(ending).clone().err().unwrap_or_else(|| rest.into())
            }
        };
        if commands.trajectory.is_some() {
            self.last_sent = now;
        } else if self.motion.as_ref().is_some_and(Motion::is_at_rest) {
            self.tracking.forget();
        }
        commands
    }

    fn drive(&mut self, cycle: u64, now: Duration, commands: &mut Commands) -> Result<(), Halt> {
        self.failure.take().map_or(Ok(()), |why| Err(Halt::End(Err(why))))?;
        let measured = self.cleared(now).map_err(|why| {
            self.pilot.drop_all();
            if self.task == Some(Task::Home) { Halt::End(Err(why)) } else { Halt::Hold(why) }
        })?;
        let envelope = self.envelope.as_ref().map_err(Clone::clone)?;
        let is_starting = !self.hold.is_empty() && self.motion.as_ref().is_none_or(Motion::is_at_rest);
        let motion = match self.motion.take() {
            Some(running) if !is_starting => self.motion.insert(running),
            last => {
                self.motion = last;
                let rest = self.resting_place(&measured, now)?;
                self.motion.insert(Motion::from_rest(rest, cycle, self.state.clock_origin()))
            }
        };

        let commanded = motion.newest().positions.clone();
        let at = Situation { envelope, measured: &measured, now };
        let step = match (&mut self.run, &self.task) {
            (Some(run), Some(Task::Primitive { episode, .. })) => {
                let so_far = Progress {
                    present: &motion.present().positions,
                    newest: &commanded,
                    grip: &self.grip,
                    plan_step: (self.progress.0 == *episode).then_some(self.progress.1),
                    is_starting,
                    is_dry_run: self.settings.is_dry_run,
                    heard_at: self.state.heard_at(),
                };
                run.step(&at, &so_far)
            }
            (_, Some(Task::Home)) => {
                let home = self.arm.home.as_ref().or(self.embodiment.home.as_ref());
                homeward(home, &commanded, self.settings.is_dry_run, &at)
            }
            _ => Step::Policy { keeps_grasp: false },
        };
        let (target, closes) = match step {
            Step::End(ending) => return Err(Halt::End(ending)),
            Step::Toward(target) => (target, None),
            Step::Fingers { closes } => (commanded, Some(closes)),
            Step::Policy { keeps_grasp } => {
                let step = self.pilot.step(&self.embodiment, &commanded, self.settings.policy_timeout, &at);
                let step = step.map_err(|why| Halt::End(Err(why)))?.map(|it| (it.aim(now), it.closes()));
                commands.ask = self.pilot.asks(now).then(|| measured.clone());
                step.map(|(target, closes)| (target, Some(closes || keeps_grasp)))?
            }
        };
        commands.gripper = closes.filter(|closes| self.is_closed.replace(*closes) != Some(*closes));
        commands.trajectory = motion.extend(envelope, &target);
        // A trajectory that is still due has been refused by the limits.
        if motion.is_due() && motion.is_at_rest() && !is_starting {
            return Err(Halt::End(
                Err("the straight way to the target leaves the workspace or a joint's range".into()),
            ));
        }
        Ok(())
    }

    /// Where a new motion starts.
    fn resting_place(&self, measured: &Measured, now: Duration) -> Result<Joints, String> {
        match self.motion.as_ref().map(|last| &last.newest().positions) {
            Some(rest) if (rest - &measured.joints).amax() < SAG => Ok(rest.clone()),
            // The measurement may be from before the rest, and to start there would be a jump.
            Some(_) if now < self.last_sent + REST_WITHIN + self.settings.state_timeout => {
                Err("the arm is settling".into())
            }
            _ => Ok(measured.joints.clone()),
        }
    }

    /// The robot's state, if nothing forbids the task.
    fn cleared(&mut self, now: Duration) -> Result<Measured, String> {
        self.latch.clone().map_or(Ok(()), Err)?;
        let kinematics = &self.envelope.as_ref().map_err(Clone::clone)?.kinematics;
        let measured = self.state.measured(kinematics, self.settings.state_timeout, now)?;
        self.grip.watch(&measured, now);
        self.watch_motion(&measured)?;
        let episode = match self.task.as_ref().ok_or(NO_GOAL)? {
            Task::Home => return Ok(measured),
            Task::Primitive { episode, .. } if episode.is_empty() && !self.run.iter().any(Run::needs_the_policy) => {
                return self.obstacle.clone().map_or(Ok(measured), Err);
            }
            Task::Subgoal { episode } | Task::Primitive { episode, .. } => episode,
        };

        let ((directive, heard), Settings { subgoal_timeout, camera_timeout, .. }) = (&self.directive, &self.settings);
        if directive.tick.episode != *episode || now > *heard + *subgoal_timeout {
            return Err(format!("the conductor has not renewed the subgoal for over {subgoal_timeout:?}"));
        }
        directive.subgoal.as_ref().ok_or_else(|| format!("the conductor holds: {}", directive.hold))?;
        for (camera, freshness) in &self.cameras {
            freshness.check(
                if *camera == Camera::Front { "the camera" } else { "the wrist camera" },
                *camera_timeout,
                now,
            )?;
        }
        self.obstacle.clone().map_or(Ok(measured), Err)
    }

    fn watch_motion(&mut self, measured: &Measured) -> Result<(), String> {
        let Some(motion) = self.motion.as_ref().filter(|motion| !motion.is_at_rest() || self.hold.is_empty()) else {
            return Ok(());
        };
        if motion.clock_origin.seconds_since(self.state.clock_origin()).abs() > CLOCK_DRIFT {
            return Err("the robot's clock has jumped, or runs at another rate than this machine's".into());
        }
        let error = &motion.present().positions - &measured.joints;
        // By the measurements' time, or a state that has stalled would pass for a blocked arm.
        let lasting = self.tracking.watch(&error, self.state.heard_at());
        let Some((joint, error)) = lasting.filter(|_| !self.settings.is_dry_run) else { return Ok(()) };
        let name = &self.arm.names()[joint];
        self.latch(&format!(
            "{name} stays {error:.2} from its command: the arm is blocked, or its controller has stopped"
        ));
        self.latch.clone().map_or(Ok(()), Err)
    }
}

fn homeward(home: Option<&Vec<f64>>, commanded: &Joints, is_dry_run: bool, at: &Situation) -> Step {
    let Some(home) = home.map(|home| Joints::from_column_slice(home)) else {
        return Step::End(Err("neither the robot file nor the embodiment has a `home`".into()));
    };
    let is_there = is_dry_run || (&home - &at.measured.joints).amax() < 2.0 * SAG;
    match at.envelope.check(&home) {
        Ok(()) if (&home - commanded).amax() >= AT_HOME || !is_there => Step::Toward(home),
        checked => Step::End(checked),
    }
}
