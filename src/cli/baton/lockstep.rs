//! The graph of one simulated episode, in one thread and on the simulator's clock. It runs the nodes' own state machines.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow};
use gamma_arm::{
    JointReader,
    control::{Commands, Controller, Settings, Task},
    embodiment::{Camera, Measured},
    policy::{Chunk, Client, Patience, PolicyError},
    primitive::{Effect, Fault, Primitive},
};
use gamma_bank::beliefs::Beliefs;
use gamma_baton::{Goal, Rig, WristView};
use gamma_episode::{Conductor, Episode, Limits, Outcome};
use gamma_execution::{
    eyes::Eyes,
    observation::{Observation, Texts},
    wrist,
};
use gamma_grounding::{grounder::Grounder, picture::Picture};
use gamma_harness::{tick::Memory, verdict::Verdict};
use gamma_storage::{cdr::Message, messages::CameraInfo};
use gamma_world::{
    perception::{ExecutionStart, Heading},
    stamp::Stamp,
    window::{Notice, NoticeKind, Window},
};
use tokio::runtime::{self, Runtime};

use super::{
    simulated::World,
    simulator::{FRONT, WRIST},
};
use crate::terminal::print;

const CYCLE: Duration = Duration::from_millis(20);
/// The policy's, on the simulator's clock.
const LATENCY: Duration = Duration::from_millis(100);
/// No operator is there to end a hold.
const LONGEST_HOLD: Duration = Duration::from_secs(20);
const NEVER: Duration = Duration::from_secs(3600);
const SPEED_SCALE: f64 = 0.5;
/// A stamp of zero would be no news.
const EPOCH: Stamp = Stamp(1_000_000_000);

pub struct Lockstep<'a> {
    world: &'a mut World,
    is_shown: bool,
    now: Duration,
    grounder: Grounder,
    memory: Memory,
    conductor: Conductor,
    controller: Controller,
    eyes: Eyes,
    cameras: [CameraInfo; 2],
    policy: (Client, Runtime),
    reply: Option<(Duration, Result<Chunk, PolicyError>)>,
    frame: Vec<u8>,
    scene: (Window, Beliefs),
}

impl<'a> Lockstep<'a> {
    pub fn new(world: &'a mut World, after: &[String], episode: Episode, is_shown: bool) -> Result<Self> {
        let (description, pack) = (world.simulator.reset(after)?, Arc::clone(&world.pack.pack));
        let settings = Settings {
            is_dry_run: false,
            speed_scale: SPEED_SCALE,
            cycle: CYCLE,
            cameras: vec![],
            state_timeout: 5 * CYCLE,
            camera_timeout: NEVER,
            subgoal_timeout: NEVER,
            policy_timeout: NEVER,
        };
        let mut controller = Controller::new(world.robot.clone(), world.embodiment.clone(), settings)?;
        controller.handle_description(&description.urdf)?;
        let (mut joints, mut eyes) = (
            JointReader::new(vec![world.robot.clone()]),
            Eyes::new(pack.spec().frame, world.robot.arm_to_drive()?.names()),
        );
        joints.describe(description.urdf.clone());
        let cameras = [description.camera(FRONT)?, description.camera(WRIST)?];
        [eyes.front, eyes.wrist] = cameras.clone().map(Some);
        eyes.description = Some(description.urdf);

        let (id, instruction) = (episode.id.clone(), episode.instruction.clone());
        let mut grounder = Grounder::new(
            &pack,
            Heading { episode: id, instruction, detector: world.detector.kind().to_string() },
            joints,
            false,
        );
        grounder.grid.start_execution(ExecutionStart::NextFrame);
        let limits = Limits {
            required_nodes: vec![],
            node_timeout: NEVER,
            stale_after: NEVER,
            max_backlog: 1,
            awaits_results: true,
        };
        let mut conductor = Conductor::new(limits);
        conductor.begin(episode, Duration::ZERO).map_err(|why| anyhow!(why))?;
        let client = Client::new(&description.policy_url, Patience { first: NEVER, later: NEVER })?;
        Ok(Self {
            world,
            is_shown,
            now: Duration::ZERO,
            grounder,
            memory: Memory::new(pack),
            conductor,
            controller,
            eyes,
            cameras,
            policy: (client, runtime::Builder::new_current_thread().enable_all().build()?),
            reply: None,
            frame: vec![],
            scene: Default::default(),
        })
    }

    pub fn episode(&self) -> &Episode {
        self.conductor.episode()
    }

    /// `None` once the episode has ended.
    pub fn next_goal(&mut self) -> Result<Option<Goal>> {
        let asked = self.now;
        loop {
            self.tick()?;
            let (episode, directive) = (self.conductor.episode(), self.conductor.directive());
            match directive.subgoal.clone() {
                _ if !episode.is_running() => return Ok(None),
                Some(subgoal) => {
                    let (instruction, remaining) = (episode.instruction.clone(), self.conductor.remaining().into());
                    return Ok(Some(Goal { instruction, subgoal, remaining }));
                }
                None if self.now > asked + LONGEST_HOLD => {
                    self.conductor.end(Outcome::Failed, directive.hold_reason().into())
                }
                None => {}
            }
        }
    }

    pub fn answer(&mut self, goal: &Goal, result: Result<(), &String>) {
        let kind = if result.is_ok() { NoticeKind::ExecutorSucceeded } else { NoticeKind::ExecutorFailed };
        let text = result.err().cloned().unwrap_or_default();
        let notice = Notice { kind, plan_step: goal.subgoal.plan_step, text, objects: vec![] };
        self.grounder.perception.handle_notice(notice.clone());
        self.conductor.handle_notice(notice);
    }

    fn tick(&mut self) -> Result<()> {
        let last = self.scene.0.tick.clone();
        while self.scene.0.tick == last {
            self.cycle(&Texts::default())?;
        }
        Ok(())
    }

    /// Says how the primitive has ended, if it has.
    fn cycle(&mut self, texts: &Texts) -> Result<Option<Result<(), String>>> {
        if let Some((_, reply)) = self.reply.take_if(|(due, _)| *due <= self.now) {
            self.controller.handle_reply(reply, self.now);
        }
        let Commands { trajectory, gripper, ask, ending } = self.controller.poll(self.now);
        ask.into_iter().try_for_each(|measured| self.ask_the_policy(measured, texts))?;
        let state = self.world.simulator.step(EPOCH + self.now, CYCLE, trajectory, gripper)?;
        let is_frame_due =
            self.now.as_micros() % self.world.pack.pack.spec().tick.stride().as_micros() < CYCLE.as_micros();
        self.now += CYCLE;
        self.controller.handle_joints(&state.name, &state.position, state.header.stamp, self.now);
        self.grounder.handle_joints(&state)?;
        if is_frame_due {
            self.frame = self.picture(Camera::Front)?;
            self.grounder.handle_picture(Picture::Raw(self.frame.clone()), &mut *self.world.detector)?;
        }
        while let Some((window, _)) = self.grounder.poll(self.now, NEVER) {
            let record = self.memory.tick(&window)?;
            record
                .bank
                .new_lines()
                .iter()
                .for_each(|line| self.show(format!("{:>3}  {}", line.index, line.entry.text)));
            self.conductor.handle_decision(&record.decision, self.now);
            self.controller.handle_directive(self.conductor.directive().clone(), self.now);
            self.controller.handle_bank(&record.bank);
            self.scene = (window, Beliefs::clone(record.bank.beliefs()));
        }
        Ok(ending)
    }

    fn picture(&mut self, camera: Camera) -> Result<Vec<u8>> {
        let info = &self.cameras[usize::from(camera == Camera::Wrist)];
        Ok(self.world.simulator.picture(info, EPOCH + self.now, false)?.to_cdr())
    }

    fn ask_the_policy(&mut self, measured: Measured, texts: &Texts) -> Result<()> {
        let mut pictures = vec![(Camera::Front, self.frame.clone())];
        if self.world.embodiment.uses(Camera::Wrist) {
            pictures.push((Camera::Wrist, self.picture(Camera::Wrist)?));
        }
        let pictures = pictures.into_iter().map(|(camera, bytes)| (camera, Arc::new(Picture::Raw(bytes)))).collect();
        let observation = Observation { pictures, measured, texts: texts.clone() };
        let request = observation.prepare(&self.world.embodiment, self.world.pack.pack.spec().frame)?.request();
        let (client, runtime) = &mut self.policy;
        let chunk = runtime.block_on(client.ask(request)).context("the policy could not be asked")?;
        self.reply = Some((self.now + LATENCY, Ok(chunk)));
        Ok(())
    }

    fn run(&mut self, primitive: &Primitive) -> Result<Result<Effect, Fault>> {
        let texts = if let Primitive::Act(invocation) = primitive { invocation.into() } else { Texts::default() };
        self.controller
            .set_task(Some(Task::Primitive { episode: self.episode().id.clone(), primitive: primitive.clone() }));
        let ending = loop {
            match self.cycle(&texts)? {
                Some(ending) => break ending,
                None if !self.episode().is_running() => return Err(anyhow!("{}", self.episode().reason)),
                // An operator would look, and resume.
                None if self.controller.is_latched() => {
                    let why = self.controller.hold().split(';').next().unwrap_or_default().to_owned();
                    self.controller.set_task(None);
                    break self.controller.resume().and(Err(why));
                }
                None => {}
            }
        };
        let stamp = EPOCH + self.now;
        let is_old = self.eyes.depth.as_ref().is_none_or(|it| stamp.seconds_since(it.header.stamp) > 0.2);
        if is_old && matches!(primitive, Primitive::Locate(_) | Primitive::Check(_)) {
            self.eyes.depth = Some(self.world.simulator.picture(&self.cameras[0], stamp, true)?);
        }
        let measured = self.controller.measured(self.now).ok_or_else(|| anyhow!("{}", self.controller.hold()))?;
        Ok(ending.map_err(Fault::Failed).and_then(|()| self.eyes.effect(primitive, &measured, stamp)))
    }

    fn show(&self, line: String) {
        log::debug!("{:.1?} {line}", self.now);
        if self.is_shown {
            let _ = print(line + "\n");
        }
    }
}

fn refused(error: anyhow::Error) -> Fault {
    Fault::Refused(format!("{error:#}"))
}

impl Rig for Lockstep<'_> {
    fn perform(&mut self, primitive: Primitive) -> Result<Effect, Fault> {
        log::debug!("{:.1?} {primitive}", self.now);
        self.run(&primitive).map_err(refused)?
    }

    fn scene(&mut self) -> (Window, Beliefs) {
        self.scene.clone()
    }

    fn await_tick(&mut self) -> Result<(), Fault> {
        self.tick().map_err(refused)
    }

    fn wrist_view(&mut self) -> Result<WristView, Fault> {
        let picture = Picture::Raw(self.picture(Camera::Wrist).map_err(refused)?);
        wrist::view(&picture, self.world.pack.pack.spec().frame, &mut *self.world.detector).map_err(refused)
    }

    fn publish(&mut self, verdict: Verdict) {
        self.show(format!("     {verdict}"));
    }
}
