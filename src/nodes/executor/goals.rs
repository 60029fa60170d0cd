//! The `ExecuteSubgoal` server.

use anyhow::Result;
use gamma_execution::{
    executor::Arbiter,
    goal::{GoalResult, SubgoalGoal},
};
pub use r2r::gamma_ros::action::ExecuteSubgoal;
use r2r::unique_identifier_msgs::msg::UUID;

use crate::ros::{ActionRequest, ActionServer, Ending, from_r2r, to_stamp};

type Server = ActionServer<ExecuteSubgoal::Action>;

pub struct Goals(pub Server);

impl Goals {
    pub fn handle(
        &mut self,
        request: ActionRequest<ExecuteSubgoal::Action>,
        arbiter: &mut Arbiter<UUID>,
    ) -> Result<()> {
        match request {
            ActionRequest::Result(request) => self.0.handle_result_request(request),
            ActionRequest::Cancel(request) => {
                for id in self.0.handle_cancel(request) {
                    arbiter.cancel_subgoal(&id);
                    self.0.finish(
                        &id,
                        Ending::Canceled,
                        ExecuteSubgoal::Result { reason: "the goal was canceled".into() },
                    )?;
                }
            }
            ActionRequest::Goal(request) => {
                let (_, goal) = Server::goal_of(&request);
                let id = self.0.accept(request)?;
                match read(goal) {
                    Ok(goal) => arbiter.handle_subgoal(id, goal),
                    Err(error) => self.finish(GoalResult::aborted(id, &format!("{error:#}")))?,
                }
            }
        }
        Ok(())
    }

    pub fn feed_back(&self, id: &UUID, hold: &str) -> Result<()> {
        self.0.feed_back(id, ExecuteSubgoal::Feedback { hold: hold.into() })
    }

    pub fn finish(&mut self, GoalResult { id, has_succeeded, reason }: GoalResult<UUID>) -> Result<()> {
        let ending = if has_succeeded { Ending::Succeeded } else { Ending::Aborted };
        self.0.finish(&id, ending, ExecuteSubgoal::Result { reason })
    }
}

/// The later steps are left unread, as only Baton looks ahead.
fn read(
    ExecuteSubgoal::Goal { episode, instruction, subgoal, start, .. }: ExecuteSubgoal::Goal,
) -> Result<SubgoalGoal> {
    let start = start.first().map(to_stamp);
    Ok(SubgoalGoal { episode, instruction, subgoal: from_r2r(&subgoal)?, start, remaining: vec![] })
}
