//! Calling a node's service, with a time limit and an error that names the node.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use r2r::{Client, QosProfile, WrappedServiceTypeSupport};
use tokio::time::timeout;

/// For discovery, which can take seconds on a busy network.
pub const FIND_TIMEOUT: Duration = Duration::from_secs(10);
pub const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);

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
