//! Giving the operator's mark to the graph's recorder.

use std::time::Duration;

use anyhow::{Result, ensure};
use gamma_episode::Mark;
use r2r::gamma_ros::srv::MarkEpisode;

use super::service::{FIND_TIMEOUT, Service};
use crate::{recorder::MARK, ros::to_r2r};

/// A bag that was never finished is read whole first.
const MARK_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Marker(Service<MarkEpisode::Service>);

impl Marker {
    pub fn new(node: &mut r2r::Node) -> Result<Self> {
        Service::new(node, MARK, "recorder").map(Self)
    }

    pub async fn is_found(&self) -> Result<bool> {
        self.0.is_found(FIND_TIMEOUT).await
    }

    /// Gives the bag that has the mark.
    pub async fn mark(&self, mark: &Mark) -> Result<String> {
        let request = MarkEpisode::Request { mark: to_r2r(mark)? };
        let MarkEpisode::Response { success, message } = self.0.call(request, MARK_TIMEOUT).await?;
        ensure!(success, "{message}");
        Ok(message)
    }
}
