//! An explorer's trial. It takes the memory's place for one episode.

use std::time::Duration;

use anyhow::{Result, ensure};
use gamma_baton::{
    Brief, Report,
    explorer::{Playbook, Played},
};
use gamma_episode::Episode;

/// An explorer that has died must not leave its trial to a later episode.
const BEGINS_WITHIN: Duration = Duration::from_secs(30);

pub struct Trial {
    instruction: String,
    pub briefs: Vec<Brief>,
    asked: Duration,
    pub played: Played,
}

impl Trial {
    pub fn new(instruction: String, playbook: &str, robot: &str, now: Duration) -> Result<Self> {
        let Playbook { robot: theirs, briefs } = serde_json::from_str(playbook)?;
        ensure!(theirs == robot, "--robot has {theirs}, and the graph's has {robot}");
        Ok(Self { instruction, briefs, asked: now, played: Played::default() })
    }

    pub fn claim(&mut self, episode: &Episode, now: Duration) {
        let is_awaited = self.played.episode.is_empty() && now < self.asked + BEGINS_WITHIN;
        if is_awaited && episode.is_running() && episode.instruction == self.instruction {
            self.played.episode.clone_from(&episode.id);
        }
    }

    pub fn is_over(&self) -> bool {
        self.played.has_failed() || self.played.refusal.is_some()
    }

    pub fn add(&mut self, report: Result<Report, String>) {
        match report {
            Ok(report) => self.played.reports.push(report),
            Err(why) => self.played.refusal = Some(why),
        }
    }
}
