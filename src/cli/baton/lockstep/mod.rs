//! The graph of one simulated episode, in one thread and on the simulator's clock.
//!
//! Every decision is made by the nodes' own state machines, with their default time-outs. This module carries their
//! messages, and supplies the robot, the clock, the policy and a stand-in for the operator.

mod operator;
mod policy;
mod rig;
mod setup;

use std::{sync::Arc, time::Duration};

use anyhow::{Result, anyhow};
use gamma_arm::embodiment::{Camera, Measured};
use gamma_baton::{Brief, Report, SkillMemory, trial::Played};
use gamma_episode::{Conductor, Directive, Episode};
use gamma_execution::{
    baton::{Dispatcher, Job},
    cameras::needs_depth,
    defaults,
    executor::{Arbiter, Drivers},
    goal_sender::{GoalSender, Request},
    observation::{Observation, Texts},
};
use gamma_grounding::{grounder::Grounder, picture::Picture};
use gamma_harness::tick::Memory;
use gamma_storage::cdr::Message;
use gamma_world::{stamp::Stamp, window::Window};
use operator::StandInOperator;
use policy::Policy;
pub use setup::World;
use setup::{CAMERAS, CYCLE};

use super::simulator::Description;
use crate::terminal::print;

/// The robot's clock as the episode begins. A stamp of zero would be no news.
const EPOCH: Stamp = Stamp(1_000_000_000);
/// While a primitive needs depth, it is rendered this often.
const DEPTH_PERIOD: Duration = Duration::from_millis(200);

pub struct Lockstep<'a> {
    world: &'a mut World,
    description: Description,
    policy: Policy,
    operator: StandInOperator,
    now: Duration,
    /// Whether the bank's lines and the gates are printed as they come.
    is_shown: bool,

    grounder: Grounder,
    memory: Memory,
    conductor: Conductor,
    goal_sender: GoalSender,
    /// Its goals go by their step of the plan.
    dispatcher: Dispatcher<u32>,
    arbiter: Arbiter<()>,

    /// The last directive that was passed on, and the step of the last goal.
    directive: Directive,
    sent_step: u32,
    /// The front camera's last sampled frame.
    frame: Option<Arc<Picture>>,
    depth_due: Duration,
    /// What has come in the last cycle, for a skill that waits.
    has_new_bank: bool,
    has_requested_wrist_frame: bool,
}

impl<'a> Lockstep<'a> {
    /// The scene is as the steps of `after` leave it.
    pub fn new(world: &'a mut World, after: &[String], episode: Episode) -> Result<Self> {
        let description = world.simulator.reset(after)?;
        let mut arbiter = world.arbiter(&description)?;
        arbiter.handle_episode(&episode);
        let grounder = world.grounder(&description, &episode);
        let mut conductor = world.conductor();
        conductor.begin(episode, Duration::ZERO).map_err(|why| anyhow!(why))?;
        Ok(Self {
            policy: Policy::new(&description.policy_url)?,
            memory: Memory::new(Arc::clone(&world.pack)),
            world,
            description,
            operator: StandInOperator::default(),
            now: Duration::ZERO,
            is_shown: true,
            grounder,
            conductor,
            goal_sender: GoalSender::default(),
            dispatcher: Dispatcher::new(defaults::STARTUP_TIMEOUT.value),
            arbiter,
            directive: Directive::default(),
            sent_step: 0,
            frame: None,
            depth_due: Duration::ZERO,
            has_new_bank: false,
            has_requested_wrist_frame: false,
        })
    }

    pub fn episode(&self) -> &Episode {
        self.conductor.episode()
    }

    /// Makes the episode a trial, which prints nothing.
    pub fn begin_trial(&mut self, briefs: Vec<Brief>) {
        let episode = self.conductor.episode();
        self.dispatcher.begin_trial(episode.instruction.clone(), briefs, self.now);
        self.dispatcher.handle_episode(episode, self.now);
        self.is_shown = false;
    }

    pub fn end_trial(&mut self) -> Played {
        self.dispatcher.end_trial()
    }

    /// Steps until Baton has a skill to run. `None` once the episode or its trial is over.
    pub fn next_job(&mut self, memory: &SkillMemory) -> Result<Option<Job>> {
        while self.episode().is_running() && !self.dispatcher.is_trial_over() {
            if let Some(job) = self.dispatcher.poll_job(true, || Ok(memory.clone()), self.now) {
                return Ok(Some(job));
            }
            self.cycle()?;
        }
        Ok(None)
    }

    pub fn handle_report(&mut self, job: &Job, report: &Result<Report, String>) {
        self.dispatcher.handle_report(job, report);
    }

    fn cycle(&mut self) -> Result<()> {
        self.pass_on_results();
        self.move_the_arm()?;
        self.take_pictures()?;
        self.has_new_bank = false;
        while let Some((window, _)) = self.grounder.poll(self.now, defaults::STATE_TIMEOUT.value) {
            self.tick(window)?;
        }
        self.conductor.handle_timeout(self.now);
        self.operator.end_an_endless_hold(&mut self.conductor, self.now);
        if let Some(latch) = self.operator.resume_a_latched_arm(&mut self.arbiter, self.now) {
            self.show(format!("     the stand-in operator resumes the arm: {latch}"));
        }
        self.pass_on_the_directive();
        Ok(())
    }

    fn pass_on_results(&mut self) {
        while let Some(result) = self.dispatcher.poll_result() {
            let notice = self.goal_sender.handle_result(result);
            self.grounder.perception.handle_notice(notice.clone());
            self.conductor.handle_notice(notice);
        }
    }

    /// One cycle of the executor, and one step of the simulator and its clock.
    fn move_the_arm(&mut self) -> Result<()> {
        if let Some(chunk) = self.policy.poll_reply(self.now) {
            self.arbiter.handle_reply(Ok(chunk), self.now);
        }
        self.render_depth_if_needed()?;
        let cycle = self.arbiter.poll_cycle(Drivers::default(), self.now);
        if let Some((measured, texts)) = cycle.ask {
            self.ask_the_policy(measured, texts)?;
        }
        let state = self.world.simulator.step(self.stamp(), CYCLE, cycle.trajectory, cycle.gripper)?;
        self.now += CYCLE;
        self.arbiter.handle_joints(&state, self.now);
        self.grounder.handle_joints(&state)
    }

    /// Each camera has a frame in every cycle, but only those that are looked at are rendered.
    fn take_pictures(&mut self) -> Result<()> {
        for camera in CAMERAS {
            self.arbiter.handle_frame(&camera, self.stamp(), self.now);
        }
        self.has_requested_wrist_frame = self.dispatcher.wrist.handle_frame(self.now);
        let into_the_stride = (self.now - CYCLE).as_micros() % self.world.pack.spec().tick.stride().as_micros();
        if into_the_stride < CYCLE.as_micros() {
            let frame = self.render(&Camera::Front)?;
            self.frame = Some(Arc::new(Picture::Raw(frame.clone())));
            self.grounder.handle_own_picture(Picture::Raw(frame), &mut *self.world.detector)?;
        }
        Ok(())
    }

    fn tick(&mut self, window: Window) -> Result<()> {
        self.conductor.handle_window(&window.tick, self.now);
        let record = self.memory.tick(&window)?;
        for line in record.bank.new_lines() {
            self.show(format!("{:>3}  {}", line.index, line.entry.text));
        }
        self.conductor.handle_decision(&record.decision, self.now);
        self.arbiter.handle_bank(&record.bank);
        self.arbiter.handle_window(window.clone());
        self.dispatcher.handle_window(window, self.now);
        self.dispatcher.handle_bank(record.bank);
        self.has_new_bank = true;
        Ok(())
    }

    /// As on its topic, a directive goes out only once it has changed.
    fn pass_on_the_directive(&mut self) {
        if *self.conductor.directive() == self.directive {
            return;
        }
        self.directive = self.conductor.directive().clone();
        self.arbiter.handle_directive(self.directive.clone(), self.now);
        let (episode, remaining) = (self.conductor.episode(), self.conductor.remaining());
        for request in self.goal_sender.handle_directive(episode, &self.directive, remaining, true) {
            match request {
                Request::Send(goal) => {
                    self.sent_step = goal.subgoal.plan_step;
                    self.dispatcher.handle_goal(self.sent_step, *goal);
                }
                Request::Cancel => self.dispatcher.cancel(&self.sent_step),
            }
        }
    }

    fn ask_the_policy(&mut self, measured: Measured, texts: Texts) -> Result<()> {
        let mut pictures = Vec::from_iter(self.frame.clone().map(|frame| (Camera::Front, frame)));
        for camera in self.world.embodiment.cameras().into_iter().filter(|camera| *camera != Camera::Front) {
            let picture = Picture::Raw(self.render(&camera)?);
            pictures.push((camera, Arc::new(picture)));
        }
        let observation = Observation { pictures, measured, texts };
        let prepared = observation.prepare(&self.world.embodiment, self.world.pack.spec().frame)?;
        self.policy.ask(prepared.request(), self.now)
    }

    fn render_depth_if_needed(&mut self) -> Result<()> {
        let is_needed = self.arbiter.running_primitive().is_some_and(|(_, primitive)| needs_depth(primitive));
        if is_needed && self.now >= self.depth_due {
            let depth = self.world.simulator.picture(&self.description.camera(&Camera::Front)?, self.stamp(), true)?;
            self.arbiter.cameras.depth = Some(depth);
            self.depth_due = self.now + DEPTH_PERIOD;
        }
        Ok(())
    }

    /// The camera's message, as it would come on its topic.
    fn render(&mut self, camera: &Camera) -> Result<Vec<u8>> {
        Ok(self.world.simulator.picture(&self.description.camera(camera)?, self.stamp(), false)?.to_cdr())
    }

    /// The present, on the robot's clock.
    fn stamp(&self) -> Stamp {
        EPOCH + self.now
    }

    fn show(&self, line: String) {
        log::debug!("{:.1?} {line}", self.now);
        if self.is_shown {
            let _ = print(line + "\n");
        }
    }
}
