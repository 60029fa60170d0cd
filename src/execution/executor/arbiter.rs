//! Who has the arm: a subgoal, a primitive or the way home. A subgoal takes it from the other two.

use std::{collections::VecDeque, mem, sync::Arc, time::Duration};

use anyhow::Result;
use gamma_arm::{
    Robot, Urdf,
    control::{Controller, Hold, Latch, Obstacle, Settings, Task, Trajectory},
    embodiment::{Camera, Embodiment, Measured},
    policy::{Chunk, PolicyError},
    primitive::{Effect, Fault, Primitive},
};
use gamma_bank::{Bank, step::Subgoal};
use gamma_episode::{Directive, Episode};
use gamma_storage::messages::{ArmStatus, JointState};
use gamma_tasks::pack::Pack;
use gamma_world::{stamp::Stamp, window::Window};

use super::subgoals::Subgoals;
use crate::{
    cameras::CameraModel,
    goal::{GoalResult, SubgoalGoal},
    observation::Texts,
};

const BUSY: &str = "the arm has a goal; cancel it first";

/// What the caller knows of the arm's drivers as a cycle begins. The default is that all is well.
#[derive(Default)]
pub struct Drivers {
    /// Whether nothing subscribes to the trajectories.
    pub lacks_controller: bool,
    /// The gripper's action, if nothing serves it.
    pub unserved_gripper: Option<String>,
    /// Why the gripper has not taken its last command, if it has not.
    pub gripper_failure: Option<String>,
}

/// One cycle's work for the caller.
pub struct Cycle {
    pub trajectory: Option<Trajectory>,
    /// Whether to close the gripper, if that has changed.
    pub gripper: Option<bool>,
    /// What to ask the policy with. Its reply must be handed in, whatever it is.
    pub ask: Option<(Measured, Texts)>,
    /// The arm's state for the record, on the robot's clock, while it has a goal.
    pub measured: Option<(Stamp, Measured)>,
}

#[derive(Debug, PartialEq)]
pub enum Finished<Id> {
    Subgoal(GoalResult<Id>),
    Primitive(Id, Result<Effect, Fault>),
    Home(Result<(), String>),
}

/// `Id` is whatever the caller names its goals by. Each that is not canceled comes out of [`Self::poll_finished`] once.
pub struct Arbiter<Id> {
    controller: Controller,
    /// Takes the cameras' calibrations, poses and depth.
    pub cameras: CameraModel,
    embodiment: Arc<Embodiment>,
    is_dry_run: bool,
    /// Until then a primitive waits for a camera's first message, and from then on it is refused for want of it.
    startup_timeout: Duration,
    has_heard_an_episode: bool,
    /// That of the last directive that had one.
    directed: Option<Subgoal>,
    subgoals: Subgoals<Id>,
    primitive: Option<(Id, Primitive)>,
    is_going_home: bool,
    finished: VecDeque<Finished<Id>>,
}

impl<Id: PartialEq> Arbiter<Id> {
    /// Its clock starts at zero.
    pub fn new(
        pack: Arc<Pack>,
        robot: &Robot,
        embodiment: Arc<Embodiment>,
        settings: Settings,
        startup_timeout: Duration,
    ) -> Result<Self> {
        Ok(Self {
            is_dry_run: settings.is_dry_run,
            controller: Controller::new(robot.clone(), Embodiment::clone(&embodiment), settings)?,
            cameras: CameraModel::new(pack.spec().frame, robot)?,
            subgoals: Subgoals::new(pack, Arc::clone(&embodiment)),
            embodiment,
            startup_timeout,
            has_heard_an_episode: false,
            directed: None,
            primitive: None,
            is_going_home: false,
            finished: VecDeque::new(),
        })
    }

    /// Only the first description is taken.
    pub fn handle_description(&mut self, description: &str) -> Result<()> {
        if self.cameras.frames.urdf.is_none() {
            let urdf = Urdf::parse(description)?;
            self.controller.handle_description(&urdf)?;
            self.cameras.frames.urdf = Some(urdf);
        }
        Ok(())
    }

    pub fn handle_joints(&mut self, state: &JointState, now: Duration) {
        self.controller.handle_joints(&state.name, &state.position, state.header.stamp, now);
    }

    /// As [`Controller::handle_controller_state`].
    pub fn handle_controller_state(&mut self, stamp: Option<Stamp>, now: Duration) {
        self.controller.handle_controller_state(stamp, now);
    }

    pub fn handle_frame(&mut self, camera: &Camera, stamp: Stamp, now: Duration) {
        self.controller.handle_frame(camera, stamp, now);
    }

    pub fn handle_episode(&mut self, episode: &Episode) {
        self.controller.set_in_episode(episode.is_running());
        let is_the_first = !mem::replace(&mut self.has_heard_an_episode, true);
        if is_the_first && episode.is_running() && episode.ticks > 0 {
            self.controller.latch(Latch::Respawned);
        }
    }

    /// A directive that overtakes the first episode is dropped, as that may latch a hold. The next tick brings another.
    pub fn handle_directive(&mut self, directive: Directive, now: Duration) {
        if self.has_heard_an_episode {
            self.directed = directive.subgoal.clone().or(self.directed.take());
            self.controller.handle_directive(directive, now);
        }
    }

    pub fn handle_window(&mut self, window: Window) {
        self.subgoals.handle_window(window);
    }

    pub fn handle_bank(&mut self, bank: &Bank) {
        self.controller.handle_bank(bank);
    }

    pub fn handle_reply(&mut self, reply: Result<Chunk, PolicyError>, now: Duration) {
        self.controller.handle_reply(reply, now);
    }

    pub fn handle_subgoal(&mut self, id: Id, goal: SubgoalGoal) {
        self.subgoals.handle_goal(id, goal);
    }

    pub fn cancel_subgoal(&mut self, id: &Id) {
        self.subgoals.handle_cancel(id, &mut self.controller);
    }

    /// With an empty `episode` it needs no directive, and may not call the policy.
    pub fn handle_primitive(&mut self, id: Id, episode: String, mut primitive: Primitive) {
        // Baton words a step as the camera sees it, as it does not know the embodiment.
        if let (Primitive::Act(invocation), Some(subgoal)) = (&mut primitive, &self.directed)
            && subgoal.plan_step == invocation.plan_step
            && let Some(words) = self.subgoals.flipped_words(subgoal)
        {
            invocation.words = words;
        }
        let refusal = if !self.is_idle() {
            BUSY
        } else if matches!(primitive, Primitive::Act(_)) && episode.is_empty() {
            "the policy acts only within an episode"
        } else {
            self.controller.set_task(Some(Task::Primitive { episode, primitive: primitive.clone() }));
            self.primitive = Some((id, primitive));
            return;
        };
        self.finished.push_back(Finished::Primitive(id, Err(Fault::Refused(refusal.into()))));
    }

    pub fn cancel_primitive(&mut self, id: &Id) {
        if self.primitive.take_if(|(running, _)| running == id).is_some() {
            self.controller.set_task(None);
        }
    }

    /// An error is a refusal. Otherwise a [`Finished::Home`] follows.
    pub fn go_home(&mut self) -> Result<(), String> {
        if !self.is_idle() {
            return Err(BUSY.into());
        }
        if self.is_dry_run {
            return Err("`enable_motion` is not set, so nothing moves".into());
        }
        self.controller.set_task(Some(Task::Home));
        self.is_going_home = true;
        Ok(())
    }

    /// The arm holds, and keeps its goal, until [`Self::resume`].
    pub fn stop(&mut self) {
        self.controller.latch(Latch::Stopped);
    }

    /// Ends a latched hold, and gives its cause. The error says why it does not.
    pub fn resume(&mut self, now: Duration) -> Result<Latch, String> {
        self.controller.resume(now)
    }

    /// Ends whatever has the arm, through no fault of its own.
    pub fn abort(&mut self, why: &str, now: Duration) {
        self.end(Err(Fault::Refused(why.into())), now);
    }

    /// To be called at each multiple of the cycle, or seldom while the arbiter is idle.
    pub fn poll_cycle(&mut self, drivers: Drivers, now: Duration) -> Cycle {
        if !self.subgoals.is_idle() && (self.is_going_home || self.primitive.is_some()) {
            self.controller.set_task(None);
            self.end_primitive_or_homing(Err(Fault::Refused("a goal has taken the arm".into())), now);
        }
        if let Some(why) = drivers.gripper_failure {
            self.controller.forget_gripper();
            self.abort(&why, now);
        }
        let robot_time = self.controller.robot_time(now);
        self.subgoals.start_what_is_due(&mut self.controller, robot_time);
        let no_gripper = drivers.unserved_gripper.map(|action| Obstacle::NoGripperServer { action });
        let obstacle = self.subgoals.find_words().err().or(no_gripper).or_else(|| self.awaited_camera(now));
        self.controller.set_subscribed(!drivers.lacks_controller);
        self.controller.set_obstacle(obstacle);

        let commands = self.controller.poll(now);
        let measured = if self.has_a_goal() { self.controller.measured(now) } else { None };
        let cycle = Cycle {
            trajectory: commands.trajectory,
            gripper: commands.gripper,
            ask: commands.ask.map(|measured| (measured, self.texts())),
            measured: measured.map(|measured| (robot_time, measured)),
        };
        if let Some(ending) = commands.ending {
            self.end(ending.map_err(Fault::Failed), now);
        }
        cycle
    }

    pub fn poll_finished(&mut self) -> Option<Finished<Id>> {
        self.finished.pop_front().or_else(|| self.subgoals.poll_result().map(Finished::Subgoal))
    }

    pub fn is_idle(&self) -> bool {
        !self.has_a_goal() && !self.is_going_home
    }

    pub fn running_subgoal(&self) -> Option<&Id> {
        self.subgoals.running()
    }

    pub fn running_primitive(&self) -> Option<&(Id, Primitive)> {
        self.primitive.as_ref()
    }

    /// As of the last cycle. `None` while the arm acts.
    pub fn hold(&self) -> Option<&Hold> {
        self.controller.hold()
    }

    pub fn status(&self) -> ArmStatus {
        ArmStatus {
            hold: self.hold().map(Hold::to_string).unwrap_or_default(),
            is_latched: self.controller.is_latched(),
            is_dry_run: self.is_dry_run,
            prompt: match &self.primitive {
                Some((_, Primitive::Act(_))) | None => self.texts().prompt(&self.embodiment).into(),
                Some((_, motion)) => motion.to_string(),
            },
            policy_seconds: self.controller.policy_latency().as_secs_f32(),
        }
    }

    fn has_a_goal(&self) -> bool {
        !self.subgoals.is_idle() || self.primitive.is_some()
    }

    fn texts(&self) -> Texts {
        match &self.primitive {
            Some((_, Primitive::Act(invocation))) => invocation.into(),
            _ => self.subgoals.texts(),
        }
    }

    /// A goal can reach a new node before a camera's first message does.
    fn awaited_camera(&self, now: Duration) -> Option<Obstacle> {
        let (_, primitive) = self.primitive.as_ref()?;
        if now >= self.startup_timeout {
            return None;
        }
        self.cameras.awaited_by(primitive, &self.controller.measured(now)?.joints, self.controller.robot_time(now))
    }

    fn end(&mut self, ending: Result<(), Fault>, now: Duration) {
        self.controller.set_task(None);
        if let Err(fault) = &ending
            && !self.subgoals.is_idle()
        {
            log::error!("the goal is aborted: {fault}");
            self.subgoals.abort(&fault.to_string());
        }
        self.end_primitive_or_homing(ending, now);
    }

    fn end_primitive_or_homing(&mut self, ending: Result<(), Fault>, now: Duration) {
        if let Some((id, primitive)) = self.primitive.take() {
            let effect = ending.and_then(|()| self.effect(&primitive, now));
            self.finished.push_back(Finished::Primitive(id, effect));
        } else if mem::take(&mut self.is_going_home) {
            self.finished.push_back(Finished::Home(ending.map_err(|fault| fault.to_string())));
        }
    }

    fn effect(&self, primitive: &Primitive, now: Duration) -> Result<Effect, Fault> {
        let measured = self.controller.measured(now).ok_or(Fault::Refused("the arm's state is stale".into()))?;
        self.cameras.effect(primitive, &measured, self.controller.robot_time(now))
    }
}
