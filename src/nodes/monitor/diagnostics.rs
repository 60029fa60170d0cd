//! `/diagnostics`: one status for each node, one for the inputs, and one for the episode.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;
use gamma_memory::{
    episode::{Health, Outcome},
    window::Phase,
};
use r2r::{
    QosProfile,
    diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus, KeyValue},
    std_msgs::msg::Header,
};

use super::View;
use crate::{roles::REQUIRED, ros::wall_time};

/// Three heartbeats.
const SILENT_AFTER: Duration = Duration::from_secs(3);

/// The numbers are those of `diagnostic_msgs/DiagnosticStatus`.
enum Level {
    Ok = 0,
    Warn = 1,
    Error = 2,
    Stale = 3,
}

pub struct Diagnostics {
    publisher: r2r::Publisher<DiagnosticArray>,
    namespace: String,
    /// Each node's last heartbeat and when it came.
    nodes: BTreeMap<String, Option<(Health, Duration)>>,
}

impl Diagnostics {
    pub fn new(node: &mut r2r::Node) -> Result<Self> {
        let nodes = REQUIRED.into_iter().chain(["conductor"]).map(|name| (name.into(), None)).collect();
        Ok(Self {
            publisher: node.create_publisher("/diagnostics", QosProfile::default())?,
            namespace: node.namespace()?,
            nodes,
        })
    }

    pub fn hear(&mut self, health: Health, now: Duration) {
        self.nodes.insert(health.node.clone(), Some((health, now)));
    }

    pub fn publish(&self, view: &View, now: Duration) -> Result<()> {
        let node = |(name, heard): (&String, &Option<(Health, Duration)>)| match heard {
            Some((health, _)) if !health.fault.is_empty() => self.status(name, Level::Error, &health.fault),
            Some((health, _)) if !health.hold.is_empty() => self.status(name, Level::Error, &health.hold),
            Some((_, at)) if now < *at + SILENT_AFTER => self.status(name, Level::Ok, "running"),
            _ => self.status(name, Level::Stale, "silent"),
        };
        let status = self.nodes.iter().map(node).chain([self.inputs(view), self.episode(view)]).collect();
        Ok(self
            .publisher
            .publish(&DiagnosticArray { header: Header { stamp: wall_time(), frame_id: String::new() }, status })?)
    }

    fn inputs(&self, View { window, .. }: &View) -> DiagnosticStatus {
        match window.gaps.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ") {
            gaps if gaps.is_empty() => self.status("inputs", Level::Ok, "no gap in the last window"),
            gaps => self.status("inputs", Level::Warn, &gaps),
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
        DiagnosticStatus { values, ..self.status("episode", level, &view.subgoal()) }
    }

    fn status(&self, name: &str, level: Level, message: &str) -> DiagnosticStatus {
        DiagnosticStatus {
            level: level as u8,
            // An aggregator tells statuses apart by name alone, and all robots share the topic.
            name: format!("{}/gamma: {name}", self.namespace).trim_start_matches('/').into(),
            message: message.into(),
            hardware_id: self.namespace.clone(),
            values: vec![],
        }
    }
}
