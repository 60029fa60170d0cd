//! The running node: it takes messages to the arbiter, and the arbiter's commands and results out.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use gamma_arm::embodiment::Camera;
use gamma_execution::{
    executor::{Arbiter, Finished},
    observation::Observation,
};
use gamma_grounding::picture::Picture;
use gamma_storage::{
    cdr::Message,
    messages::{ArmStatus, JointState},
    topics,
};
use r2r::unique_identifier_msgs::msg::UUID;
use tokio::sync::mpsc::UnboundedSender;

use super::{
    EXECUTE_PRIMITIVE, EXECUTE_SUBGOAL,
    inputs::{Event, Request},
    outputs::Outputs,
    primitives::Primitives,
    setup::Setup,
};
use crate::{
    ros::{ActionServer, Delivery, Node, Publisher, Wiring, trigger_response},
    subgoal_server::SubgoalServer,
};

pub struct Running {
    pub node: Node<Event>,
    pub arbiter: Arbiter<UUID>,
    goals: SubgoalServer,
    primitives: Primitives,
    /// The call that is answered once the arm is at home.
    home_request: Option<Request>,
    outputs: Outputs,
    policy: UnboundedSender<Observation>,
    /// Each camera's newest.
    pictures: Vec<(Camera, Arc<Picture>)>,
    statuses: Publisher<ArmStatus>,
    published: ArmStatus,
}

impl Running {
    pub fn start(
        mut wiring: Wiring<Event>,
        Setup { robot, settings, .. }: &Setup,
        arbiter: Arbiter<UUID>,
        policy: UnboundedSender<Observation>,
    ) -> Result<Self> {
        Ok(Self {
            primitives: Primitives(ActionServer::new(&mut wiring, EXECUTE_PRIMITIVE, Event::Primitive)?),
            goals: SubgoalServer(ActionServer::new(&mut wiring, EXECUTE_SUBGOAL, Event::Subgoal)?),
            outputs: Outputs::new(&mut wiring, robot, settings.is_dry_run)?,
            statuses: wiring.advertise(&topics::ARM, Delivery::Latched)?,
            node: wiring.start()?,
            arbiter,
            home_request: None,
            policy,
            pictures: vec![],
            published: ArmStatus { is_dry_run: settings.is_dry_run, ..ArmStatus::default() },
        })
    }

    pub fn handle(&mut self, event: Event) -> Result<()> {
        let now = self.node.now();
        let arbiter = &mut self.arbiter;
        match event {
            Event::Picture(camera, picture) => {
                if let Ok(stamp) = picture.stamp() {
                    arbiter.handle_frame(&camera, stamp, now);
                }
                self.pictures.retain(|(other, _)| *other != camera);
                self.pictures.push((camera, Arc::new(picture)));
            }
            Event::Joints(bytes) => {
                if let Ok(state) = JointState::from_cdr(&bytes) {
                    arbiter.handle_joints(&state, now);
                }
            }
            Event::Found(found) => found.unwrap_or_else(|why| log::error!("{why}")),
            Event::ControllerState(stamp) => arbiter.handle_controller_state(stamp, now),
            Event::Geometry(geometry) => geometry.apply_to(&mut arbiter.cameras),
            Event::Description(urdf) => arbiter.handle_description(&urdf)?,
            Event::Episode(episode) => {
                arbiter.handle_episode(&episode);
                self.node.acknowledge(&episode)?;
            }
            Event::Directive(directive) => arbiter.handle_directive(directive, now),
            Event::Window(window) => arbiter.handle_window(*window),
            Event::Bank(bank) => arbiter.handle_bank(&bank),
            Event::Subgoal(request) => self.goals.handle(request, arbiter)?,
            Event::Primitive(request) => self.primitives.handle(request, arbiter)?,
            Event::Stop(request) => {
                arbiter.stop();
                answer(request, Ok(()));
            }
            Event::Resume(request) => answer(request, arbiter.resume(now).map(drop)),
            Event::Home(request) => match arbiter.go_home() {
                Ok(()) => self.home_request = Some(request),
                refusal => answer(request, refusal),
            },
        }
        self.send_results()
    }

    pub async fn cycle(&mut self, now: Duration) -> Result<()> {
        let cycle = self.arbiter.poll_cycle(self.outputs.drivers(), now);
        if let Some(trajectory) = cycle.trajectory {
            self.outputs.send_trajectory(&mut self.node, trajectory).await?;
        }
        if let Some(is_closed) = cycle.gripper {
            self.outputs.send_gripper(&mut self.node, is_closed).await?;
        }
        if let Some((stamp, measured)) = cycle.measured {
            self.outputs.record(stamp, &measured)?;
        }
        if let Some((measured, texts)) = cycle.ask {
            let _ = self.policy.send(Observation { pictures: self.pictures.clone(), measured, texts });
        }
        self.send_results()?;
        self.publish_status().await
    }

    pub fn shut_down(&mut self) -> Result<()> {
        self.arbiter.abort("the executor was stopped", self.node.elapsed());
        self.send_results()
    }

    fn send_results(&mut self) -> Result<()> {
        while let Some(finished) = self.arbiter.poll_finished() {
            match finished {
                Finished::Subgoal(result) => self.goals.finish(result)?,
                Finished::Primitive(id, effect) => self.primitives.finish(&id, effect)?,
                Finished::Home(outcome) => {
                    if let Some(request) = self.home_request.take() {
                        answer(request, outcome);
                    }
                }
            }
        }
        Ok(())
    }

    async fn publish_status(&mut self) -> Result<()> {
        let status = self.arbiter.status();
        if status == self.published {
            return Ok(());
        }
        if status.to_string() != self.published.to_string() {
            log::log!(if status.is_latched { log::Level::Warn } else { log::Level::Info }, "{status}");
        }
        if let Some(id) = self.arbiter.running_subgoal() {
            self.goals.feed_back(id, &status.hold)?;
        }
        if let Some((id, _)) = self.arbiter.running_primitive() {
            self.primitives.feed_back(id, &status.hold)?;
        }
        self.published = status;
        self.node.publish(&self.statuses, &self.published).await
    }
}

/// A caller that has gone away is no reason to stop.
fn answer(request: Request, outcome: Result<(), String>) {
    let _ = request.respond(trigger_response(outcome));
}
