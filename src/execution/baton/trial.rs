//! The trial that an explorer has announced. Its briefs take the memory's place for one episode.

use std::time::Duration;

use gamma_baton::{Brief, Report, trial::Played};
use gamma_episode::Episode;

/// An explorer that has died must not leave its trial to a later episode.
const BEGINS_WITHIN: Duration = Duration::from_secs(30);

pub struct ActiveTrial {
    instruction: String,
    pub briefs: Vec<Brief>,
    announced: Duration,
    pub played: Played,
}

impl ActiveTrial {
    pub fn new(instruction: String, briefs: Vec<Brief>, now: Duration) -> Self {
        Self { instruction, briefs, announced: now, played: Played::default() }
    }

    /// The first running episode with the trial's instruction becomes the trial's.
    pub fn handle_episode(&mut self, episode: &Episode, now: Duration) {
        let is_awaited = self.played.episode.is_empty() && now < self.announced + BEGINS_WITHIN;
        if is_awaited && episode.is_running() && episode.instruction == self.instruction {
            self.played.episode.clone_from(&episode.id);
        }
    }

    pub fn handle_report(&mut self, report: Result<Report, String>) {
        match report {
            Ok(report) => self.played.reports.push(report),
            Err(why) => self.played.refusal = Some(why),
        }
    }

    /// Between two skills. If the bank has taken a step back, as after a drop, the last skill has failed after all.
    pub fn handle_due_step(&mut self, plan_step: u32) {
        let is_taken_back = (plan_step as usize) < self.played.reports.len();
        if let Some(last) = self.played.reports.last_mut()
            && last.outcome.is_ok()
            && is_taken_back
        {
            last.outcome = Err("it was completed, but its object then slipped or left its place".into());
        }
    }

    /// A trial ends at its first failure or refusal.
    pub fn is_over(&self) -> bool {
        self.played.has_failed() || self.played.refusal.is_some()
    }
}
