//! Calling a node's service, with a time limit and an error that names the node.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use gamma_episode::Health;
use r2r::{Client, QosProfile, WrappedServiceTypeSupport};
use tokio::time::{Instant, timeout, timeout_at};

use crate::ros::Node;

/// For discovery, which can take seconds on a busy network.
pub const FIND_TIMEOUT: Duration = Duration::from_secs(10);
pub const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);
/// Ten heartbeats.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(10);

/// A service, and the node that should serve it.
pub struct Service<S: WrappedServiceTypeSupport> {
    client: Client<S>,
    node: &'static str,
}

impl<S: WrappedServiceTypeSupport + 'static> Service<S> {
    pub fn new(node: &mut r2r::Node, name: &str, server: &'static str) -> Result<Self> {
        Ok(Self { client: node.create_client(name, QosProfile::services_default())?, node: server })
    }

    pub async fn is_found(&self, patience: Duration) -> Result<bool> {
        Ok(timeout(patience, r2r::Node::is_available(&self.client)?).await.ok().transpose()?.is_some())
    }

    pub async fn call(&self, request: S::Request, patience: Duration) -> Result<S::Response> {
        ensure!(self.is_found(FIND_TIMEOUT).await?, not_found(self.node));
        let response = timeout(patience, self.client.request(&request)?).await;
        Ok(response.with_context(|| format!("the {} gave no answer in {patience:?}", self.node))??)
    }
}

pub fn not_found(node: &str) -> anyhow::Error {
    anyhow!("no {node} is found; launch the graph, and check --namespace and ROS_DOMAIN_ID")
}

/// Follows one node's heartbeats. Once it is restarted or falls silent, no answer of its would ever come.
pub struct Pulse {
    node: &'static str,
    instance: Option<u64>,
    /// When it will count as silent.
    pub deadline: Instant,
}

impl Pulse {
    pub fn of(node: &'static str) -> Self {
        Self { node, instance: None, deadline: Instant::now() + FIND_TIMEOUT + SILENCE_TIMEOUT }
    }

    pub fn hear(&mut self, health: &Health) -> Result<()> {
        if health.node == self.node {
            let is_same = *self.instance.get_or_insert(health.instance) == health.instance;
            ensure!(is_same, "the {} was restarted, so the arm holds", self.node);
            self.deadline = Instant::now() + SILENCE_TIMEOUT;
        }
        Ok(())
    }

    pub fn silence(&self) -> anyhow::Error {
        anyhow!("the {} has gone silent, so the arm holds", self.node)
    }
}

/// Returns once a node is restarted or falls silent.
pub async fn loss_of(name: &'static str, heartbeats: &mut Node<Health>) -> anyhow::Error {
    let mut pulse = Pulse::of(name);
    while let Ok(Some(health)) = timeout_at(pulse.deadline, heartbeats.next()).await {
        if let Err(restart) = pulse.hear(&health) {
            return restart;
        }
    }
    pulse.silence()
}
