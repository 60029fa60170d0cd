//! Publishing on `/diagnostics`.

use anyhow::Result;
use r2r::{
    QosProfile,
    diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus},
    std_msgs::msg::Header,
};

use super::wall_time;

/// The numbers are those of `diagnostic_msgs/DiagnosticStatus`.
pub enum Level {
    Ok = 0,
    Warn = 1,
    Error = 2,
    Stale = 3,
}

pub struct Reporter {
    publisher: r2r::Publisher<DiagnosticArray>,
    namespace: String,
}

impl Reporter {
    pub fn new(node: &mut r2r::Node) -> Result<Self> {
        Ok(Self {
            publisher: node.create_publisher("/diagnostics", QosProfile::default())?,
            namespace: node.namespace()?,
        })
    }

    pub fn status(&self, name: &str, level: Level, message: &str) -> DiagnosticStatus {
        DiagnosticStatus {
            level: level as u8,
            // An aggregator tells statuses apart by name alone, and all robots share the topic.
            name: format!("{}/gamma: {name}", self.namespace).trim_start_matches('/').into(),
            message: message.into(),
            hardware_id: self.namespace.clone(),
            values: vec![],
        }
    }

    pub fn publish(&self, status: Vec<DiagnosticStatus>) -> Result<()> {
        let header = Header { stamp: wall_time(), frame_id: String::new() };
        Ok(self.publisher.publish(&DiagnosticArray { header, status })?)
    }
}
