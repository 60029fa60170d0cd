//! The records: stored types with one migration a version, messages as bytes, rosbag2 files, videos, and the bank's file.
//!
//! What is stored has types of its own, so the logic's can change freely. The newest have the layout of `msg/`, and
//! their serde form is the ROS message's CDR, so a bag needs no ROS.

pub mod bag;
pub mod bagless;
pub mod bank_store;
pub mod cdr;
mod definitions;
pub mod files;
pub mod messages;
pub mod overview;
pub mod run_record;
pub mod setup;
pub mod sqlite;
mod standard;
pub mod stored;
pub mod topics;
pub mod video;
