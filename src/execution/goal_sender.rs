//! The conductor's side of `ExecuteSubgoal`: each subgoal is sent once, and again only if it has failed or was lost.

use gamma_bank::step::Subgoal;
use gamma_episode::{Directive, Episode};
use gamma_world::window::{Notice, NoticeKind};

use crate::goal::{GoalResult, SubgoalGoal};

#[derive(Debug, PartialEq)]
pub enum Request {
    /// The server replaces its running goal with this one.
    Send(Box<SubgoalGoal>),
    /// Cancel the goal that was sent last.
    Cancel,
}

#[derive(Default)]
pub struct GoalSender {
    sent: Option<Subgoal>,
    server_instance: Option<u64>,
}

impl GoalSender {
    /// Whether the server has, or has done, the goal that was sent last.
    pub fn has_sent(&self) -> bool {
        self.sent.is_some()
    }

    /// A server that was respawned has lost its goal, and gets it again with the next directive.
    pub fn handle_server_instance(&mut self, instance: u64) {
        if self.server_instance.replace(instance).is_some_and(|last| last != instance) {
            self.sent = None;
        }
    }

    /// A hold cancels nothing: the executor reads it from the directive, and keeps its grasp.
    pub fn handle_directive(
        &mut self,
        episode: &Episode,
        directive: &Directive,
        remaining: &[Subgoal],
        is_server_found: bool,
    ) -> Vec<Request> {
        if !episode.is_running() {
            return self.sent.take().map_or(vec![], |_| vec![Request::Cancel]);
        }
        if !is_server_found {
            return vec![];
        }
        let after_next = remaining.get(1..).unwrap_or_default();
        let present = directive.subgoal.as_ref().map(|subgoal| (subgoal, None, remaining));
        let next = directive.next.as_ref().map(|next| (&next.subgoal, Some(next.start), after_next));
        let mut requests = vec![];
        for (subgoal, start, remaining) in present.into_iter().chain(next) {
            if self.sent.as_ref() != Some(subgoal) {
                self.sent = Some(subgoal.clone());
                requests.push(Request::Send(Box::new(SubgoalGoal {
                    episode: episode.id.clone(),
                    instruction: episode.instruction.clone(),
                    subgoal: subgoal.clone(),
                    start,
                    remaining: remaining.into(),
                })));
            }
        }
        requests
    }

    /// Gives the notice for the episode. The result's id is its step of the plan.
    ///
    /// A goal that has failed is sent again with the next directive, as long as its step's budget lasts.
    pub fn handle_result(&mut self, result: GoalResult<u32>) -> Notice {
        let GoalResult { id: plan_step, has_succeeded, reason } = result;
        let kind = if has_succeeded {
            NoticeKind::ExecutorSucceeded
        } else {
            self.sent.take_if(|sent| sent.plan_step == plan_step);
            NoticeKind::ExecutorFailed
        };
        Notice { kind, plan_step, text: reason, objects: vec![] }
    }
}
