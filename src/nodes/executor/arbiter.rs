//! Who has the arm: a subgoal, a primitive or the way home. It takes events to the controller, and its commands out.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use gamma_arm::{
    control::{Controller, Task},
    embodiment::{Camera, Embodiment},
    primitive::Fault,
};
use gamma_execution::{
    eyes::Eyes,
    observation::{Observation, Texts},
};
use gamma_grounding::picture::Picture;
use gamma_storage::{
    cdr::Message,
    messages::{ArmStatus, JointState},
    topics,
};
use tokio::sync::mpsc::UnboundedSender;

use super::{
    EXECUTE_PRIMITIVE, EXECUTE_SUBGOAL,
    goals::Goals,
    inputs::{Event, Request},
    outputs::Outputs,
    primitives::Primitives,
    setup::Setup,
};
use crate::{
    parameters::STARTUP_TIMEOUT,
    ros::{ActionServer, Delivery, Node, Publisher, Wiring, trigger_response},
};

pub struct Arbiter {
    pub node: Node<Event>,
    pub controller: Controller,
    goals: Goals,
    primitives: Primitives,
    outputs: Outputs,
    embodiment: Arc<Embodiment>,
    policy: UnboundedSender<Observation>,
    pictures: Vec<(Camera, Arc<Picture>)>,
    going_home: Option<Request>,
    has_heard_an_episode: bool,
    statuses: Publisher<ArmStatus>,
    status: ArmStatus,
}

impl Arbiter {
    pub fn start(
        mut wiring: Wiring<Event>,
        Setup { pack, robot, embodiment, settings, urdf }: &Setup,
        controller: Controller,
        policy: UnboundedSender<Observation>,
    ) -> Result<Self> {
        let mut eyes = Eyes::new(pack.spec().frame, robot.arm_to_drive()?.names());
        eyes.description.clone_from(urdf);
        Ok(Self {
            primitives: Primitives::new(
                ActionServer::new(&mut wiring, EXECUTE_PRIMITIVE, Event::Primitive)?,
                eyes,
                wiring.parameters.duration(&STARTUP_TIMEOUT),
            ),
            goals: Goals::new(
                ActionServer::new(&mut wiring, EXECUTE_SUBGOAL, Event::Subgoal)?,
                Arc::clone(pack),
                Arc::clone(embodiment),
            ),
            outputs: Outputs::new(&mut wiring, robot, settings.is_dry_run)?,
            statuses: wiring.advertise(&topics::ARM, Delivery::Latched)?,
            node: wiring.start()?,
            controller,
            embodiment: Arc::clone(embodiment),
            policy,
            pictures: vec![],
            going_home: None,
            has_heard_an_episode: false,
            status: ArmStatus { is_dry_run: settings.is_dry_run, ..ArmStatus::default() },
        })
    }

    pub fn handle(&mut self, event: Event) -> Result<()> {
        let (controller, now) = (&mut self.controller, self.node.now());
        match event {
            Event::Picture(camera, picture) => {
                picture.stamp().into_iter().for_each(|stamp| controller.handle_frame(camera, stamp, now));
                self.pictures.retain(|(other, _)| *other != camera);
                self.pictures.push((camera, Arc::new(picture)));
            }
            Event::Joints(bytes) => {
                for JointState { header, name, position, .. } in JointState::from_cdr(&bytes).iter() {
                    controller.handle_joints(name, position, header.stamp, now);
                }
            }
            Event::Found(found) => found.unwrap_or_else(|why| log::error!("{why}")),
            Event::Depth(bytes) => self.primitives.eyes.depth = Message::from_cdr(&bytes).ok(),
            Event::Lens(Camera::Front, bytes) => self.primitives.eyes.front = Message::from_cdr(&bytes).ok(),
            Event::Lens(Camera::Wrist, bytes) => self.primitives.eyes.wrist = Message::from_cdr(&bytes).ok(),
            Event::Description(urdf) => {
                controller.handle_description(&urdf)?;
                self.primitives.eyes.description.get_or_insert(urdf);
            }
            Event::Episode(episode) => {
                // A stop that was latched would have died with the last executor.
                if !std::mem::replace(&mut self.has_heard_an_episode, true) && episode.is_running() && episode.ticks > 0
                {
                    controller.latch("the executor was started in the middle of an episode");
                }
                self.node.acknowledge(&episode)?;
            }
            // It may overtake the episode, which says whether to hold. The next tick brings another.
            Event::Directive(_) if !self.has_heard_an_episode => {}
            Event::Directive(directive) => controller.handle_directive(directive, now),
            Event::Window(window) => self.goals.window = *window,
            Event::Bank(bank) => controller.handle_bank(&bank),
            Event::Subgoal(request) => self.goals.handle(request, controller)?,
            Event::Primitive(request) => {
                self.primitives.handle(request, controller, self.goals.is_idle() && self.going_home.is_none())?;
            }
            Event::Stop(request) => {
                controller.latch("the operator has stopped the arm");
                answer(request, Ok(()));
            }
            Event::Resume(request) => answer(request, controller.resume()),
            Event::Home(request) => match self.bar_to_going_home() {
                Some(why) => answer(request, Err(why)),
                None => {
                    self.controller.set_task(Some(Task::Home));
                    self.going_home = Some(request);
                }
            },
        }
        Ok(())
    }

    fn has_a_goal(&self) -> bool {
        !self.goals.is_idle() || self.primitives.running().is_some()
    }

    pub fn is_idle(&self) -> bool {
        !self.has_a_goal() && self.going_home.is_none()
    }

    fn texts(&self) -> Texts {
        self.primitives.texts().unwrap_or_else(|| self.goals.texts())
    }

    fn bar_to_going_home(&self) -> Option<String> {
        let busy = (!self.is_idle()).then(|| "the arm has a goal; cancel it first".into());
        let dry = self.status.is_dry_run.then(|| "`enable_motion` is not set, so nothing moves".into());
        busy.or(dry).or_else(|| self.outputs.missing())
    }

    pub async fn cycle(&mut self, now: Duration) -> Result<()> {
        if !self.goals.is_idle() && (self.going_home.is_some() || self.primitives.running().is_some()) {
            let why = "a goal has taken the arm";
            self.controller.set_task(None);
            self.going_home.take().into_iter().for_each(|request| answer(request, Err(why.into())));
            self.primitives.end(Err(Fault::Refused(why.into())), &self.controller, now)?;
        }
        if let Some(why) = self.outputs.gripper_failure() {
            self.controller.forget_gripper();
            self.end(Err(Fault::Refused(why)))?;
        }
        let robot_time = self.controller.robot_time(now);
        let goals_hold = self.goals.update(&mut self.controller, robot_time)?;
        self.controller.obstacle = goals_hold.or_else(|| self.outputs.missing()).or_else(|| self.primitives.hold(now));

        let commands = self.controller.poll(now);
        if let Some(trajectory) = commands.trajectory {
            self.outputs.send_trajectory(&mut self.node, trajectory).await?;
        }
        if let Some(is_closed) = commands.gripper {
            self.outputs.send_gripper(&mut self.node, is_closed).await?;
        }
        if let Some(measured) = self.controller.measured(now).filter(|_| self.has_a_goal()) {
            self.outputs.record(robot_time, &measured)?;
        }
        if let Some(measured) = commands.ask {
            let _ = self.policy.send(Observation { pictures: self.pictures.clone(), measured, texts: self.texts() });
        }
        commands.ending.map(|ending| self.end(ending.map_err(Fault::Failed))).transpose()?;
        self.report().await
    }

    pub fn end(&mut self, ending: Result<(), Fault>) -> Result<()> {
        self.controller.set_task(None);
        self.primitives.end(ending.clone(), &self.controller, self.node.elapsed())?;
        let ending = ending.map_err(|fault| fault.to_string());
        if let Some(why) = ending.as_ref().err().filter(|_| !self.goals.is_idle()) {
            log::error!("the goal is aborted: {why}");
            self.goals.abort(why)?;
        }
        self.going_home.take().into_iter().for_each(|request| answer(request, ending.clone()));
        Ok(())
    }

    async fn report(&mut self) -> Result<()> {
        let status = ArmStatus {
            hold: self.controller.hold().into(),
            is_latched: self.controller.is_latched(),
            is_dry_run: self.status.is_dry_run,
            prompt: match (self.primitives.running(), self.primitives.texts()) {
                (Some(primitive), None) => primitive.to_string(),
                _ => self.texts().prompt(&self.embodiment).into(),
            },
            policy_seconds: self.controller.policy_latency().as_secs_f32(),
        };
        if status == self.status {
            return Ok(());
        }
        if status.to_string() != self.status.to_string() {
            log::log!(if status.is_latched { log::Level::Warn } else { log::Level::Info }, "{status}");
        }
        self.status = status;
        self.goals.feed_back(&self.status.hold)?;
        self.primitives.feed_back(&self.status.hold)?;
        self.node.publish(&self.statuses, &self.status).await
    }
}

/// A caller that has gone away is no reason to stop.
fn answer(request: Request, outcome: Result<(), String>) {
    let _ = request.respond(trigger_response(outcome));
}
