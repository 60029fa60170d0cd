//! The `ExecuteSubgoal` server, of the executor and of the baton node.

use anyhow::Result;
use gamma_execution::{
    baton::Dispatcher,
    executor::Arbiter,
    goal::{GoalResult, SubgoalGoal},
};
pub use r2r::gamma_ros::action::ExecuteSubgoal;
use r2r::unique_identifier_msgs::msg::UUID;

use crate::ros::{ActionRequest, ActionServer, Ending, from_r2r, to_stamp};

type Server = ActionServer<ExecuteSubgoal::Action>;

/// The logic that carries out a server's goals.
pub trait GoalTaker {
    fn take_goal(&mut self, id: UUID, goal: SubgoalGoal);

    fn cancel_goal(&mut self, id: &UUID);
}

impl GoalTaker for Arbiter<UUID> {
    fn take_goal(&mut self, id: UUID, goal: SubgoalGoal) {
        self.handle_subgoal(id, goal);
    }

    fn cancel_goal(&mut self, id: &UUID) {
        self.cancel_subgoal(id);
    }
}

impl GoalTaker for Dispatcher<UUID> {
    fn take_goal(&mut self, id: UUID, goal: SubgoalGoal) {
        self.handle_goal(id, goal);
    }

    fn cancel_goal(&mut self, id: &UUID) {
        self.cancel(id);
    }
}

pub struct SubgoalServer(pub Server);

impl SubgoalServer {
    pub fn handle(&mut self, request: ActionRequest<ExecuteSubgoal::Action>, taker: &mut impl GoalTaker) -> Result<()> {
        match request {
            ActionRequest::Result(request) => self.0.handle_result_request(request),
            ActionRequest::Cancel(request) => {
                for id in self.0.handle_cancel(request) {
                    taker.cancel_goal(&id);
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
                    Ok(goal) => taker.take_goal(id, goal),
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
