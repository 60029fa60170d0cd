//! `/diagnostics`: one status for each node, one for the inputs, and one for the episode.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;
use gamma_episode::{Health, Outcome};
use gamma_world::window::Phase;
use r2r::diagnostic_msgs::msg::{DiagnosticStatus, KeyValue};

use super::View;
use crate::{
    conductor::REQUIRED,
    ros::{Level, Reporter},
};

/// Three heartbeats.
const SILENT_AFTER: Duration = Duration::from_secs(3);

pub struct Diagnostics {
    reporter: Reporter,
    /// Each node's last heartbeat and when it came.
    nodes: BTreeMap<String, Option<(Health, Duration)>>,
}

impl Diagnostics {
    pub fn new(node: &mut r2r::Node) -> Result<Self> {
        let nodes = REQUIRED.into_iter().chain(["conductor"]).map(|name| (name.into(), None)).collect();
        Ok(Self { reporter: Reporter::new(node)?, nodes })
    }

    pub fn hear(&mut self, health: Health, now: Duration) {
        self.nodes.insert(health.node.clone(), Some((health, now)));
    }

    pub fn publish(&self, view: &View, now: Duration) -> Result<()> {
        let node = |(name, heard): (&String, &Option<(Health, Duration)>)| match heard {
            Some((health, _)) if !health.fault.is_empty() => self.reporter.status(name, Level::Error, &health.fault),
            Some((health, _)) if !health.hold.is_empty() => self.reporter.status(name, Level::Error, &health.hold),
            Some((_, at)) if now < *at + SILENT_AFTER => self.reporter.status(name, Level::Ok, "running"),
            _ => self.reporter.status(name, Level::Stale, "silent"),
        };
        self.reporter.publish(self.nodes.iter().map(node).chain([self.inputs(view), self.episode(view)]).collect())
    }

    fn inputs(&self, View { window, .. }: &View) -> DiagnosticStatus {
        match window.gaps.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ") {
            gaps if gaps.is_empty() => self.reporter.status("inputs", Level::Ok, "no gap in the last window"),
            gaps => self.reporter.status("inputs", Level::Warn, &gaps),
        }
    }

    fn episode(&self, view @ View { episode, directive, bank, .. }: &View) -> DiagnosticStatus {
        let is_holding =
            episode.is_running() && directive.subgoal.is_none() && directive.tick.phase == Phase::Execution;
        let level = match episode.outcome {
            Outcome::Failed => Level::Error,
            _ if is_holding => Level::Warn,
            _ => Level::Ok,
        };
        let values = [
            ("id", episode.id.clone()),
            ("instruction", episode.instruction.clone()),
            ("bank lines", bank.lines().len().to_string()),
        ];
        let values = values.map(|(key, value)| KeyValue { key: key.into(), value }).into();
        DiagnosticStatus { values, ..self.reporter.status("episode", level, &view.subgoal()) }
    }
}
