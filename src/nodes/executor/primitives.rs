//! `ExecutePrimitive` goals, one at a time.

use super::wire;
use std::time::Duration;

use anyhow::Result;
use gamma_arm::{
    control::{Controller, Task},
    primitive::{Effect, Fault, Primitive},
};
use gamma_execution::{eyes::Eyes, observation::Texts};
pub use r2r::gamma_ros::action::ExecutePrimitive;
use r2r::unique_identifier_msgs::msg::UUID;

use crate::ros::{ActionRequest, ActionServer, Ending};

type Server = ActionServer<ExecutePrimitive::Action>;

pub struct Primitives {
    server: Server,
    pub eyes: Eyes,
    running: Option<(UUID, Primitive)>,
    startup_timeout: Duration,
}

impl Primitives {
    pub fn new(server: Server, eyes: Eyes, startup_timeout: Duration) -> Self {
        Self { server, eyes, running: None, startup_timeout }
    }

    /// Why the running primitive must wait. A goal can reach a new node before a camera's first message does.
    pub fn hold(&self, uptime: Duration) -> Option<String> {
        if uptime >= self.startup_timeout {
            return None;
        }
        let input = self.eyes.awaited_by(self.running()?)?;
        Some(format!("waiting for {input}"))
    }

    pub fn running(&self) -> Option<&Primitive> {
        self.running.as_ref().map(|(_, primitive)| primitive)
    }

    pub fn texts(&self) -> Option<Texts> {
        if let Primitive::Act(invocation) = self.running()? { Some(invocation.into()) } else { None }
    }

    /// `is_free` says that the arm has no goal of another kind.
    pub fn handle(
        &mut self,
        request: ActionRequest<ExecutePrimitive::Action>,
        controller: &mut Controller,
        is_free: bool,
    ) -> Result<()> {
        match request {
            ActionRequest::Result(request) => self.server.handle_result_request(request),
            ActionRequest::Cancel(request) => {
                for id in self.server.handle_cancel(request) {
                    self.running.take_if(|(running, _)| *running == id).inspect(|_| controller.set_task(None));
                    let result = ExecutePrimitive::Result {
                        reason: "the goal was canceled".into(),
                        is_refused: true,
                        ..Default::default()
                    };
                    self.server.finish(&id, Ending::Canceled, result)?;
                }
            }
            ActionRequest::Goal(request) => {
                let (_, ExecutePrimitive::Goal { episode, primitive }) = Server::goal_of(&request);
                let id = self.server.accept(request)?;
                let refusal = match wire::to_primitive(&primitive) {
                    Err(error) => format!("{error:#}"),
                    Ok(_) if !is_free || self.running.is_some() => "the arm has a goal; cancel it first".into(),
                    Ok(Primitive::Act(_)) if episode.is_empty() => "the policy acts only within an episode".into(),
                    Ok(primitive) => {
                        controller.set_task(Some(Task::Primitive { episode, primitive: Primitive::clone(&primitive) }));
                        self.running = Some((id, primitive));
                        return Ok(());
                    }
                };
                self.finish(&id, Err(Fault::Refused(refusal)))?;
            }
        }
        Ok(())
    }

    /// Of the running one, if there is one.
    pub fn end(&mut self, ending: Result<(), Fault>, controller: &Controller, now: Duration) -> Result<()> {
        let Some((id, primitive)) = self.running.take() else { return Ok(()) };
        let measured = || controller.measured(now).ok_or(Fault::Refused("the arm's state is stale".into()));
        let effect = ending.and_then(|()| self.eyes.effect(&primitive, &measured()?, controller.robot_time(now)));
        self.finish(&id, effect)
    }

    pub fn feed_back(&self, hold: &str) -> Result<()> {
        self.running
            .iter()
            .try_for_each(|(id, _)| self.server.feed_back(id, ExecutePrimitive::Feedback { hold: hold.into() }))
    }

    fn finish(&mut self, id: &UUID, effect: Result<Effect, Fault>) -> Result<()> {
        let (ending, result) = match effect {
            Ok(effect) => (
                Ending::Succeeded,
                ExecutePrimitive::Result { effect: wire::from_effect(&effect)?, ..Default::default() },
            ),
            Err(fault) => {
                let (is_refused, reason) = (matches!(fault, Fault::Refused(_)), fault.to_string().replace('\0', ""));
                (Ending::Aborted, ExecutePrimitive::Result { reason, is_refused, ..Default::default() })
            }
        };
        self.server.finish(id, ending, result)
    }
}
