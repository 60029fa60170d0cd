//! The `ExecutePrimitive` server.

use anyhow::Result;
use gamma_arm::primitive::{Effect, Fault};
use gamma_execution::executor::Arbiter;
pub use r2r::gamma_ros::action::ExecutePrimitive;
use r2r::unique_identifier_msgs::msg::UUID;

use super::wire;
use crate::ros::{ActionRequest, ActionServer, Ending};

type Server = ActionServer<ExecutePrimitive::Action>;

pub struct Primitives(pub Server);

impl Primitives {
    pub fn handle(
        &mut self,
        request: ActionRequest<ExecutePrimitive::Action>,
        arbiter: &mut Arbiter<UUID>,
    ) -> Result<()> {
        match request {
            ActionRequest::Result(request) => self.0.handle_result_request(request),
            ActionRequest::Cancel(request) => {
                for id in self.0.handle_cancel(request) {
                    arbiter.cancel_primitive(&id);
                    self.0.finish(&id, Ending::Canceled, result_of(&Fault::Refused("the goal was canceled".into())))?;
                }
            }
            ActionRequest::Goal(request) => {
                let (_, ExecutePrimitive::Goal { episode, primitive }) = Server::goal_of(&request);
                let id = self.0.accept(request)?;
                match wire::to_primitive(&primitive) {
                    Ok(primitive) => arbiter.handle_primitive(id, episode, primitive),
                    Err(error) => self.finish(&id, Err(Fault::Refused(format!("{error:#}"))))?,
                }
            }
        }
        Ok(())
    }

    pub fn feed_back(&self, id: &UUID, hold: &str) -> Result<()> {
        self.0.feed_back(id, ExecutePrimitive::Feedback { hold: hold.into() })
    }

    pub fn finish(&mut self, id: &UUID, effect: Result<Effect, Fault>) -> Result<()> {
        match effect {
            Ok(effect) => {
                let result = ExecutePrimitive::Result { effect: wire::from_effect(&effect)?, ..Default::default() };
                self.0.finish(id, Ending::Succeeded, result)
            }
            Err(fault) => self.0.finish(id, Ending::Aborted, result_of(&fault)),
        }
    }
}

fn result_of(fault: &Fault) -> ExecutePrimitive::Result {
    let reason = fault.to_string().replace('\0', "");
    ExecutePrimitive::Result { reason, is_refused: matches!(fault, Fault::Refused(_)), ..Default::default() }
}
