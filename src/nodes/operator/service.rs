//! Calling a node's service, with a time limit and an error that names the node.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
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

    pub async fn call(&self, request: S::Request, patience: Duration) -> Result<S::Response> {
        timeout(FIND_TIMEOUT, r2r::Node::is_available(&self.client)?).await.map_err(|_| not_found(self.node))??;
        let response = timeout(patience, self.client.request(&request)?).await;
        Ok(response.with_context(|| format!("the {} gave no answer in {patience:?}", self.node))??)
    }
}

pub fn not_found(node: &str) -> anyhow::Error {
    anyhow!("no {node} is found; launch the graph, and check --namespace and ROS_DOMAIN_ID")
}

/// Returns once a node is restarted or falls silent. No answer of its would then ever come.
pub async fn loss_of(name: &str, heartbeats: &mut Node<Health>) -> anyhow::Error {
    let (mut instance, mut deadline) = (None, Instant::now() + FIND_TIMEOUT + SILENCE_TIMEOUT);
    while let Ok(Some(health)) = timeout_at(deadline, heartbeats.next()).await {
        if health.node != name {
            continue;
        }
        if *instance.get_or_insert(health.instance) != health.instance {
            return anyhow!("the {name} was restarted, so the arm holds");
        }
        deadline = Instant::now() + SILENCE_TIMEOUT;
    }
    anyhow!("the {name} has gone silent, so the arm holds")
}
