//! From a robot's messages to windows. The live `grounding` node and a replay share all of it.

pub mod box_source;
pub mod by_class;
pub mod calibration;
pub mod color;
pub mod compact;
pub mod detector;
pub mod frame_reader;
pub mod grounder;
pub mod labels;
pub mod outside;
pub mod picture;
pub mod pose_check;
pub mod replay;
pub mod robot_feed;
pub mod sources;
pub mod speed;
