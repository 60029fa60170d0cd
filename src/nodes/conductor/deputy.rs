//! Answering the clients of a conductor that has died, from another node.
//!
//! A request for a goal's result dies with its server, and a respawned one is never asked again. But every server of a
//! service gets each request. So the deputy serves `get_result` too, and answers only what the conductor has not.
//! It runs in the grounding node. Any other may be respawned within an episode, and would lose the requests.

use std::{collections::VecDeque, time::Duration};

use anyhow::Result;
use gamma_bank::Bank;
use gamma_episode::{Episode, Outcome};
use gamma_storage::topics;
use r2r::{
    ServiceRequest, WrappedActionTypeSupport,
    action_msgs::msg::{GoalStatus, GoalStatusArray},
    unique_identifier_msgs::msg::UUID,
};

use super::{
    NODE_TIMEOUT, RUN_EPISODE,
    goal::{RunEpisode, id_tail, result_of},
};
use crate::ros::{Delivery, Wiring};

/// How long the conductor has to answer for itself, once it has ended an episode or its own time-outs have.
const GRACE: Duration = Duration::from_secs(2);
const LOOK: Duration = Duration::from_millis(500);
/// The oldest is dropped, should clients ask without end.
const MOST_WAITING: usize = 64;

type Action = RunEpisode::Action;
type Request = ServiceRequest<<Action as WrappedActionTypeSupport>::GetResult>;

pub enum News {
    Request(Request),
    Statuses(GoalStatusArray),
    Heartbeat { node: String },
    Episode(Episode),
    Decided(Bank),
    Timer,
}

struct Waiting {
    goal: UUID,
    request: Request,
    episode: Episode,
    /// When to answer, once the episode has ended.
    due: Option<Duration>,
}

#[derive(Default)]
pub struct Deputy {
    node_timeout: Duration,
    conductor_heard: Duration,
    episode: Episode,
    /// As of the last decision.
    bank: Bank,
    /// The goals that the conductor has finished, and so answers for.
    finished: Vec<UUID>,
    waiting: VecDeque<Waiting>,
}

impl Deputy {
    pub fn new<E: Send + 'static>(wiring: &mut Wiring<E>, event: fn(News) -> E) -> Result<Self> {
        wiring
            .serve(&format!("{RUN_EPISODE}/_action/get_result"), move |request| Some(event(News::Request(request))))?;
        let statuses = wiring.node.subscribe(&format!("{RUN_EPISODE}/_action/status"), Delivery::Latched.qos())?;
        wiring.listen(statuses, move |statuses| Some(event(News::Statuses(statuses))));
        wiring.subscribe(&topics::HEALTH, Delivery::Volatile, move |health| {
            event(News::Heartbeat { node: health.node })
        })?;
        wiring.subscribe(&topics::EPISODE, Delivery::Ticks, move |episode| event(News::Episode(episode)))?;
        wiring.subscribe(&topics::TICK, Delivery::Latched, move |record| event(News::Decided(record.bank)))?;
        wiring.every(LOOK, move || Some(event(News::Timer)));
        Ok(Self { node_timeout: wiring.parameters.duration(&NODE_TIMEOUT), ..Self::default() })
    }

    pub fn handle(&mut self, news: News, now: Duration) -> Result<()> {
        match news {
            News::Heartbeat { node } if node == "conductor" => self.conductor_heard = now,
            News::Heartbeat { .. } | News::Timer => {}
            News::Episode(episode) => {
                self.conductor_heard = now;
                self.episode = episode;
            }
            News::Decided(bank) => self.bank = bank,
            News::Statuses(statuses) => {
                let finished =
                    statuses.status_list.into_iter().filter(|it| it.status >= GoalStatus::STATUS_SUCCEEDED as i8);
                self.finished = finished.map(|it| it.goal_info.goal_id).collect();
            }
            News::Request(request) => {
                let goal = Action::destructure_result_request_msg(request.message.clone());
                if self.episode.id.ends_with(&id_tail(&goal)) {
                    self.waiting.drain(..self.waiting.len().saturating_sub(MOST_WAITING));
                    self.waiting.push_back(Waiting { goal, request, episode: self.episode.clone(), due: None });
                }
            }
        }
        self.waiting.retain(|waiting| !self.finished.contains(&waiting.goal));
        self.note_endings(now);
        self.answer_what_is_due(now)
    }

    fn note_endings(&mut self, now: Duration) {
        let is_silent = now > self.conductor_heard + self.node_timeout;
        for Waiting { episode, due, .. } in self.waiting.iter_mut().filter(|waiting| waiting.due.is_none()) {
            let (outcome, reason) = if episode.id != self.episode.id {
                (Outcome::Failed, "the conductor was restarted".into())
            } else if !self.episode.is_running() {
                (self.episode.outcome, self.episode.reason.clone())
            } else if is_silent {
                (Outcome::Failed, format!("the conductor has been silent for {:?}", self.node_timeout))
            } else {
                episode.clone_from(&self.episode);
                continue;
            };
            episode.outcome = outcome;
            episode.reason = reason;
            *due = Some(now + GRACE);
        }
    }

    fn answer_what_is_due(&mut self, now: Duration) -> Result<()> {
        while let Some(at) = self.waiting.iter().position(|waiting| waiting.due.is_some_and(|due| now >= due))
            && let Some(Waiting { request, episode, .. }) = self.waiting.remove(at)
        {
            let (ending, result) = result_of(&episode, &self.bank)?;
            // A client that has gone away is no reason to stop.
            let _ = request.respond(Action::make_result_response_msg(ending as i8, result));
        }
        Ok(())
    }
}
