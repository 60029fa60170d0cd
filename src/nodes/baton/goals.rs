//! Baton's `ExecuteSubgoal` server.

use anyhow::Result;
use gamma_execution::{
    baton::Dispatcher,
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
        dispatcher: &mut Dispatcher<UUID>,
    ) -> Result<()> {
        match request {
            ActionRequest::Result(request) => self.0.handle_result_request(request),
            ActionRequest::Cancel(request) => {
                for id in self.0.handle_cancel(request) {
                    dispatcher.cancel(&id);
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
                    Ok(goal) => dispatcher.handle_goal(id, goal),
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
        self.0.finish(&id, ending, ExecuteSubgoal::Result { reason: reason.replace('\0', "") })
    }
}

fn read(goal: ExecuteSubgoal::Goal) -> Result<SubgoalGoal> {
    Ok(SubgoalGoal {
        remaining: goal.remaining.iter().map(from_r2r).collect::<Result<_>>()?,
        subgoal: from_r2r(&goal.subgoal)?,
        start: goal.start.first().map(to_stamp),
        episode: goal.episode,
        instruction: goal.instruction,
    })
}
