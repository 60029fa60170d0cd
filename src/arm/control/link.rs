//! Whether the arm's trajectory controller takes commands.
//!
//! One of ros2_control subscribes as soon as it is configured, and drops what it is sent until it is active. It
//! publishes its state in each of its updates, and so only while it is active. Of any other, a subscription must do.

use std::time::Duration;

use gamma_world::stamp::Stamp;

use super::{freshness::Freshness, hold::Hold};

pub struct ControllerLink {
    topic: String,
    timeout: Duration,
    pub has_subscriber: bool,
    /// `None` unless the controller is known to publish its state.
    reports: Option<Freshness>,
}

impl ControllerLink {
    pub fn new(topic: String, timeout: Duration) -> Self {
        Self { topic, timeout, has_subscriber: true, reports: None }
    }

    /// With no stamp, the state's topic has only been found to have a publisher.
    pub fn handle_state(&mut self, stamp: Option<Stamp>, now: Duration) {
        let reports = self.reports.get_or_insert_default();
        if let Some(stamp) = stamp {
            reports.hear(stamp, now);
        }
    }

    pub fn check(&self, now: Duration) -> Result<(), Hold> {
        if !self.has_subscriber {
            return Err(Hold::NoController { topic: self.topic.clone() });
        }
        if self.reports.is_some_and(|reports| !reports.is_fresh(self.timeout, now)) {
            return Err(Hold::ControllerInactive { topic: self.topic.clone() });
        }
        Ok(())
    }

    /// Whether the controller is gone or inactive, or has been since the last call.
    pub fn poll_loss(&mut self, now: Duration) -> bool {
        let is_silent = self.reports.as_mut().is_some_and(|reports| reports.poll_loss(self.timeout, now));
        is_silent || !self.has_subscriber
    }
}
