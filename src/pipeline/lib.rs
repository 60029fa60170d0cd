//! From a robot's messages to windows and ticks. The live `grounding` node and a replay share all of it.

pub mod back_ends;
pub mod catalog;
pub mod chat;
pub mod conditions;
pub mod detector;
pub mod eyes;
pub mod grounder;
pub mod labels;
pub mod observation;
pub mod outside;
pub mod picture;
pub mod replay;
pub mod run_record;
pub mod sources;
pub mod speed;
pub mod terminal;
