//! The `ExecuteSubgoal` client. While nothing serves that action, no goal is sent and nothing moves.

use std::time::Duration;

use anyhow::Result;
use futures::{FutureExt, StreamExt};
use gamma_bank::step::Subgoal;
use gamma_episode::{Directive, Episode, Health};
use gamma_world::{
    stamp::Stamp,
    window::{Notice, NoticeKind},
};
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

struct Sent {
    subgoal: Subgoal,
    /// Sending on it cancels the goal. Dropping it only stops listening, as a new goal replaces the old by itself.
    cancel: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

pub struct Executor {
    client: ActionClient<ExecuteSubgoal::Action>,
    served: Served,
    /// The node of gamma's own that would serve it, and its instance if it has been heard.
    server: &'static str,
    instance: Option<u64>,
    sent: Option<Sent>,
    canceling: Option<JoinHandle<()>>,
    results: (mpsc::UnboundedSender<Notice>, mpsc::UnboundedReceiver<Notice>),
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
            instance: None,
            sent: None,
            canceling: None,
            results: mpsc::unbounded_channel(),
        })
    }

    /// A respawned executor has lost its goal, and gets it again with the next tick.
    pub fn handle_health(&mut self, health: &Health) {
        if health.node == self.server
            && self.instance.replace(health.instance).is_some_and(|last| last != health.instance)
        {
            self.sent = None;
        }
    }

    /// A hold cancels nothing: the executor reads it from the `subgoal` topic, and keeps its grasp.
    pub fn direct(&mut self, episode: &Episode, directive: &Directive, remaining: &[Subgoal]) -> Result<()> {
        if let Some(Sent { cancel, task, .. }) = self.sent.take_if(|_| !episode.is_running()) {
            self.canceling = cancel.send(()).ok().map(|()| task);
        }
        if !episode.is_running() || !self.served.is_found() {
            return Ok(());
        }
        if let Some(subgoal) = &directive.subgoal {
            self.send(episode, subgoal, None, remaining)?;
        }
        let later = remaining.get(1..).unwrap_or_default();
        directive.next.iter().try_for_each(|next| self.send(episode, &next.subgoal, Some(next.start), later))
    }

    fn send(
        &mut self,
        episode: &Episode,
        subgoal: &Subgoal,
        start: Option<Stamp>,
        remaining: &[Subgoal],
    ) -> Result<()> {
        if self.sent.as_ref().is_some_and(|sent| sent.subgoal == *subgoal) {
            return Ok(());
        }
        let request = self.client.send_goal_request(ExecuteSubgoal::Goal {
            episode: episode.id.clone(),
            instruction: episode.instruction.clone(),
            subgoal: to_r2r(subgoal)?,
            start: start.into_iter().map(to_time).collect(),
            remaining: remaining.iter().map(to_r2r).collect::<Result<_>>()?,
        })?;
        let ((cancel, canceled), results, plan_step) = (oneshot::channel(), self.results.0.clone(), subgoal.plan_step);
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
            let (kind, text) = match outcome {
                Ok((GoalStatus::Succeeded, result)) => (NoticeKind::ExecutorSucceeded, result.reason),
                Ok((_, result)) => (NoticeKind::ExecutorFailed, result.reason),
                Err(error) => (NoticeKind::ExecutorFailed, error.to_string()),
            };
            let _ = results.send(Notice { kind, plan_step, text, objects: vec![] });
        });
        self.sent = Some(Sent { subgoal: subgoal.clone(), cancel, task });
        Ok(())
    }

    /// The results that have come. A failed goal is sent again with the next tick, within its step's budget.
    pub fn notices(&mut self) -> Vec<Notice> {
        let notices: Vec<Notice> = std::iter::from_fn(|| self.results.1.try_recv().ok()).collect();
        for failure in notices.iter().filter(|notice| notice.kind == NoticeKind::ExecutorFailed) {
            log::warn!("the executor failed at step {}: {}", failure.plan_step, failure.text);
            self.sent.take_if(|sent| sent.subgoal.plan_step == failure.plan_step);
        }
        notices
    }

    /// Lets a last cancel request go out before the node does.
    pub async fn finish(&mut self) {
        if let Some(task) = self.canceling.take() {
            let _ = tokio::time::timeout(CANCEL_TIMEOUT, task).await;
        }
    }
}
