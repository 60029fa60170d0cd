//! Which nodes are alive, by their heartbeats.

use std::time::Duration;

use indexmap::IndexMap;

use crate::{health::Health, limits::Limits};

/// A node that was heard this long before some time was alive then.
const TWO_HEARTBEATS: Duration = Duration::from_secs(2);

/// Each node's last heartbeat, and when it came.
#[derive(Default)]
pub struct Heartbeats(IndexMap<String, (Health, Duration)>);

impl Heartbeats {
    pub fn hear(&mut self, health: Health, now: Duration) {
        self.0.insert(health.node.clone(), (health, now));
    }

    pub fn last(&self, node: &str) -> Option<&Health> {
        self.0.get(node).map(|(health, _)| health)
    }

    /// The node's last heartbeat, if it is alive.
    pub fn living(&self, node: &str, now: Duration) -> Option<&Health> {
        self.0.get(node).filter(|(_, at)| *at + TWO_HEARTBEATS >= now).map(|(health, _)| health)
    }

    /// The executor's last heartbeat, if it was alive at some time in the episode that `began` then.
    pub fn executor(&self, began: Duration) -> Option<&Health> {
        self.living("executor", began)
    }

    /// A node without which the episode that `began` then cannot go on.
    pub fn silent<'a>(&'a self, limits: &'a Limits, began: Duration, now: Duration) -> Option<&'a String> {
        // An episode needs no executor, but cannot go on without one that it has had.
        let executor = self.executor(began).map(|health| &health.node);
        let silence = |node: &String| now.saturating_sub(self.0.get(node).map_or(began, |(_, at)| *at));
        limits.required_nodes.iter().chain(executor).find(|node| silence(node) > limits.node_timeout)
    }

    /// Why a living node wants the arm to hold, if one does.
    pub fn hindrance(&self, now: Duration) -> Option<String> {
        let mut fresh = self.0.values().filter(|(_, at)| *at + TWO_HEARTBEATS >= now);
        fresh.find(|(it, _)| !it.hold.is_empty()).map(|(it, _)| format!("{}: {}", it.node, it.hold))
    }
}
