//! The `ExecuteSubgoal` client. While nothing serves that action, no goal is sent and nothing moves.

use std::time::Duration;

use anyhow::Result;
use futures::{FutureExt, StreamExt};
use gamma_bank::step::Subgoal;
use gamma_episode::{Directive, Episode, Health};
use gamma_execution::{
    goal::{GoalResult, SubgoalGoal},
    goal_sender::{GoalSender, Request},
};
use gamma_world::window::Notice;
use r2r::{ActionClient, GoalStatus, gamma_ros::action::ExecuteSubgoal};
use tokio::{
    sync::{mpsc, oneshot},
    task::{JoinHandle, spawn_local},
};

use crate::{
    baton, executor,
    ros::{Served, to_r2r, to_time},
};

/// A cancel request is sent at once. This only bounds the wait for its answer.
const CANCEL_TIMEOUT: Duration = Duration::from_millis(500);

/// The task that waits for the result of the goal that was sent last.
struct Listener {
    /// Sending on it cancels the goal. Dropping it only stops listening, as a new goal replaces the old by itself.
    cancel: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

pub struct Executor {
    client: ActionClient<ExecuteSubgoal::Action>,
    served: Served,
    /// The node of gamma's own that would serve the action.
    server: &'static str,
    sender: GoalSender,
    listener: Option<Listener>,
    canceling: Option<JoinHandle<()>>,
    results: (mpsc::UnboundedSender<GoalResult<u32>>, mpsc::UnboundedReceiver<GoalResult<u32>>),
}

impl Executor {
    pub fn new(node: &mut r2r::Node, has_baton: bool) -> Result<Self> {
        let (server, action) =
            if has_baton { ("baton", baton::EXECUTE_SUBGOAL) } else { ("executor", executor::EXECUTE_SUBGOAL) };
        let client = node.create_action_client(action)?;
        let served = Served::watch(r2r::Node::is_available(&client)?);
        Ok(Self {
            client,
            served,
            server,
            sender: GoalSender::default(),
            listener: None,
            canceling: None,
            results: mpsc::unbounded_channel(),
        })
    }

    pub fn handle_health(&mut self, health: &Health) {
        if health.node == self.server {
            self.sender.handle_server_instance(health.instance);
            self.stop_listening_in_vain();
        }
    }

    pub fn is_found(&self) -> bool {
        self.served.is_found()
    }

    pub fn direct(&mut self, episode: &Episode, directive: &Directive, remaining: &[Subgoal]) -> Result<()> {
        for request in self.sender.handle_directive(episode, directive, remaining, self.served.is_found()) {
            match request {
                Request::Send(goal) => self.send(*goal)?,
                Request::Cancel => self.cancel(),
            }
        }
        Ok(())
    }

    /// The results that have come.
    pub fn notices(&mut self) -> Vec<Notice> {
        let mut notices = vec![];
        while let Ok(result) = self.results.1.try_recv() {
            if !result.has_succeeded {
                log::warn!("the executor failed at step {}: {}", result.id, result.reason);
            }
            notices.push(self.sender.handle_result(result));
        }
        self.stop_listening_in_vain();
        notices
    }

    fn send(&mut self, SubgoalGoal { episode, instruction, subgoal, start, remaining }: SubgoalGoal) -> Result<()> {
        let request = self.client.send_goal_request(ExecuteSubgoal::Goal {
            episode,
            instruction,
            subgoal: to_r2r(&subgoal)?,
            start: start.into_iter().map(to_time).collect(),
            remaining: remaining.iter().map(to_r2r).collect::<Result<_>>()?,
        })?;
        let (cancel, canceled) = oneshot::channel();
        let results = self.results.0.clone();
        let task = spawn_local(async move {
            let outcome = match request.await {
                Err(error) => Err(error),
                Ok((goal, result, feedback)) => tokio::select! {
                    biased;
                    asked = canceled => {
                        if let Some(answer) = asked.ok().and_then(|()| goal.cancel().ok()) {
                            let _ = tokio::time::timeout(CANCEL_TIMEOUT, answer).await;
                        }
                        return;
                    }
                    result = result => result,
                    () = feedback.for_each(async |_| {}).then(|()| std::future::pending()) => return,
                },
            };
            let _ = results.send(match outcome {
                Ok((GoalStatus::Succeeded, result)) => GoalResult::succeeded(subgoal.plan_step, &result.reason),
                Ok((_, result)) => GoalResult::aborted(subgoal.plan_step, &result.reason),
                Err(error) => GoalResult::aborted(subgoal.plan_step, &error.to_string()),
            });
        });
        self.listener = Some(Listener { cancel, task });
        Ok(())
    }

    fn cancel(&mut self) {
        if let Some(Listener { cancel, task }) = self.listener.take() {
            self.canceling = cancel.send(()).ok().map(|()| task);
        }
    }

    /// No result is wanted of a goal that has been given up for lost or failed.
    fn stop_listening_in_vain(&mut self) {
        if !self.sender.has_sent() {
            self.listener = None;
        }
    }

    /// Lets a last cancel request go out before the node does.
    pub async fn finish(&mut self) {
        if let Some(task) = self.canceling.take() {
            let _ = tokio::time::timeout(CANCEL_TIMEOUT, task).await;
        }
    }
}
