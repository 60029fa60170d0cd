//! `RunEpisode` goals.

use std::{mem, time::Duration};

use anyhow::Result;
use gamma_bank::Bank;
use gamma_episode::{Conductor, Directive, Episode, Execution, Outcome, Tags};
use gamma_storage::run_record::dated_name;
use gamma_tasks::instruction::MAX_INSTRUCTION_CHARS;
use gamma_world::stamp::Stamp;
pub use r2r::gamma_ros::action::RunEpisode;
use r2r::unique_identifier_msgs::msg::UUID;

use super::planning::Understood;
use crate::ros::{ActionRequest, ActionServer, Ending, GoalRequest, Publisher, to_r2r, to_stamp};

pub type Request = GoalRequest<RunEpisode::Action>;

pub struct EpisodeGoals {
    server: ActionServer<RunEpisode::Action>,
    tags: Publisher<Tags>,
    /// Accepted only once every node is ready, so that a client may start its camera on the acceptance.
    starting: Option<Request>,
    running: Option<UUID>,
    /// Whether the frames of the last episode that began come from a recording.
    is_recording: bool,
}

impl EpisodeGoals {
    pub fn new(server: ActionServer<RunEpisode::Action>, tags: Publisher<Tags>) -> Self {
        Self { server, tags, starting: None, running: None, is_recording: false }
    }

    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// Gives a new goal back with its instruction, which must be understood before [`Self::begin`] takes it.
    pub fn handle(
        &mut self,
        request: ActionRequest<RunEpisode::Action>,
        conductor: &mut Conductor,
    ) -> Option<(Request, String)> {
        match request {
            ActionRequest::Result(request) => self.server.handle_result_request(request),
            ActionRequest::Cancel(request) => {
                if self.server.handle_cancel(request).iter().any(|id| Some(id) == self.running.as_ref()) {
                    conductor.end(Outcome::Canceled, "the goal was canceled".into());
                }
            }
            ActionRequest::Goal(request) => {
                let (_, goal) = ActionServer::<RunEpisode::Action>::goal_of(&request);
                return Some((request, goal.instruction));
            }
        }
        None
    }

    pub fn begin(
        &mut self,
        request: Request,
        understood: Understood,
        conductor: &mut Conductor,
        now: Duration,
    ) -> Result<()> {
        let (id, goal) = ActionServer::<RunEpisode::Action>::goal_of(&request);
        let mut episode = episode(&id, &goal);
        if let Ok(Some(plan)) = &understood {
            log::info!("a model has planned \"{}\" as: {plan}", episode.instruction);
            episode.request = mem::replace(&mut episode.instruction, plan.clone());
        }
        let tags = understood.and_then(|_| Tags::new(&episode.id, &goal.tags));
        match tags.and_then(|tags| conductor.begin(episode.clone(), now).map(|()| tags)) {
            Ok(tags) => {
                if !tags.tags.is_empty() {
                    self.tags.send(&tags)?;
                }
                self.starting = Some(request);
                self.is_recording = goal.is_recording;
                if goal.stays_open {
                    conductor.stay_open();
                }
                Ok(())
            }
            Err(reason) => {
                log::warn!("a goal is refused: {reason}");
                let id = self.server.accept(request)?;
                self.finish(&id, &Episode { outcome: Outcome::Refused, reason, ..episode }, &Bank::default())
            }
        }
    }

    pub fn feed_back(&self, directive: &Directive, bank: &Bank) -> Result<()> {
        let Some(id) = &self.running else { return Ok(()) };
        self.server.feed_back(
            id,
            RunEpisode::Feedback { directive: to_r2r(directive)?, bank_lines: bank.lines().len() as u32 },
        )
    }

    /// Accepts and finishes the goal as its episode starts and ends.
    pub fn follow(&mut self, conductor: &Conductor, bank: &Bank, now: Duration) -> Result<()> {
        let episode = conductor.episode();
        if (conductor.is_acknowledged(now) || !episode.is_running())
            && let Some(request) = self.starting.take()
        {
            log::info!("episode {}: {}", episode.id, episode.instruction);
            self.running = Some(self.server.accept(request)?);
        }
        if episode.is_running() {
            return Ok(());
        }
        let Some(id) = self.running.take() else { return Ok(()) };
        let level = if episode.outcome == Outcome::Failed { log::Level::Error } else { log::Level::Info };
        log::log!(level, "episode {} {}: {}", episode.id, episode.outcome, episode.reason);
        self.finish(&id, episode, bank)
    }

    fn finish(&mut self, id: &UUID, episode: &Episode, bank: &Bank) -> Result<()> {
        let (ending, result) = result_of(episode, bank)?;
        self.server.finish(id, ending, result)
    }
}

pub fn result_of(episode: &Episode, bank: &Bank) -> Result<(Ending, RunEpisode::Result)> {
    let ending = match episode.outcome {
        Outcome::Completed => Ending::Succeeded,
        Outcome::Canceled => Ending::Canceled,
        Outcome::Running | Outcome::Failed | Outcome::Refused => Ending::Aborted,
    };
    let lines = if bank.tick().episode == episode.id { bank.lines() } else { &[] };
    Ok((
        ending,
        RunEpisode::Result { episode: to_r2r(episode)?, bank: lines.iter().map(to_r2r).collect::<Result<_>>()? },
    ))
}

/// How the id of a goal's episode ends.
pub fn id_tail(goal_id: &UUID) -> String {
    goal_id.uuid.iter().take(3).map(|byte| format!("{byte:02x}")).collect()
}

fn episode(goal_id: &UUID, goal: &RunEpisode::Goal) -> Episode {
    let execution_start = to_stamp(&goal.execution_start);
    Episode {
        id: dated_name(id_tail(goal_id)),
        instruction: goal.instruction.chars().take(MAX_INSTRUCTION_CHARS).collect(),
        execution: match (execution_start != Stamp(0), goal.demonstration) {
            (true, _) => Execution::AtStamp,
            (false, true) => Execution::OnRequest,
            (false, false) => Execution::AtOnce,
        },
        execution_start,
        ..Episode::default()
    }
}
