//! Baton's `ExecuteSubgoal` goals. Each runs to its skill's end, unless it is canceled or replaced.

use anyhow::Result;
use gamma_baton::Goal;
pub use r2r::gamma_ros::action::ExecuteSubgoal;
use r2r::unique_identifier_msgs::msg::UUID;
use tokio::sync::watch;

use crate::ros::{ActionRequest, ActionServer, Ending, from_r2r};

type Server = ActionServer<ExecuteSubgoal::Action>;

pub struct Job {
    id: UUID,
    pub episode: String,
    pub goal: Goal,
    /// Set once its action has ended, while the skill may still be winding down.
    pub is_cut: watch::Sender<bool>,
}

pub struct Goals {
    server: Server,
    pub running: Option<Job>,
    pub next: Option<Job>,
}

impl Goals {
    pub fn new(server: Server) -> Self {
        Self { server, running: None, next: None }
    }

    /// The running one, unless it has been cut.
    pub fn live(&self) -> Option<&Job> {
        self.running.as_ref().filter(|job| !*job.is_cut.borrow())
    }

    pub fn handle(&mut self, request: ActionRequest<ExecuteSubgoal::Action>) -> Result<()> {
        match request {
            ActionRequest::Result(request) => self.server.handle_result_request(request),
            ActionRequest::Cancel(request) => {
                for id in self.server.handle_cancel(request) {
                    self.end(&id, Ending::Canceled, "the goal was canceled")?;
                }
            }
            ActionRequest::Goal(request) => {
                let (_, ExecuteSubgoal::Goal { episode, instruction, subgoal, remaining, .. }) =
                    Server::goal_of(&request);
                let id = self.server.accept(request)?;
                let remaining = remaining.iter().map(from_r2r).collect::<Result<_>>();
                match remaining.and_then(|remaining| Ok(Goal { instruction, subgoal: from_r2r(&subgoal)?, remaining }))
                {
                    Err(error) => self.end(&id, Ending::Aborted, &format!("{error:#}"))?,
                    Ok(goal) => {
                        self.abort("a new goal has replaced it")?;
                        self.next = Some(Job { id, episode, goal, is_cut: watch::Sender::new(false) });
                    }
                }
            }
        }
        Ok(())
    }

    pub fn abort(&mut self, why: &str) -> Result<()> {
        let ids: Vec<UUID> = self.live().into_iter().chain(&self.next).map(|job| job.id.clone()).collect();
        ids.iter().try_for_each(|id| self.end(id, Ending::Aborted, why))
    }

    pub fn finish(&mut self, job: &Job, outcome: Result<(), &str>) -> Result<()> {
        match outcome {
            _ if *job.is_cut.borrow() => Ok(()),
            Ok(()) => self.end(&job.id, Ending::Succeeded, "the bank shows it completed"),
            Err(why) => self.end(&job.id, Ending::Aborted, why),
        }
    }

    pub fn feed_back(&self, hold: &str) -> Result<()> {
        self.live()
            .iter()
            .try_for_each(|job| self.server.feed_back(&job.id, ExecuteSubgoal::Feedback { hold: hold.into() }))
    }

    fn end(&mut self, id: &UUID, ending: Ending, reason: &str) -> Result<()> {
        self.next.take_if(|job| job.id == *id);
        self.running.iter().filter(|job| job.id == *id).for_each(|job| job.is_cut.send_modify(|it| *it = true));
        self.server.finish(id, ending, ExecuteSubgoal::Result { reason: reason.replace('\0', "") })
    }
}
