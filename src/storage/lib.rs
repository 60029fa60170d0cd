//! What outlives a run: the bank on disk and rosbag2 files, videos, and the messages as bytes.

pub mod bag;
pub mod bank_store;
pub mod baton_store;
pub mod cdr;
mod definitions;
pub mod files;
pub mod messages;
mod sqlite;
pub mod topics;
pub mod video;
