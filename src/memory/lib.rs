//! GAMMA's memory, as plain state machines.
//!
//! Nothing here reads a clock, a socket or a file, so the same windows give the same bank, bit for bit, in the live
//! graph, in a replay and in a test. [`tick::Memory`] shows the whole tick in one function.
//!
//! The types that cross between nodes are the ROS messages of the same name, field for field: an `Option` is a
//! sequence of at most one, and an enum is a `uint32` that counts its variants.

pub mod agents;
pub mod bank;
pub mod beliefs;
pub mod conductor;
pub mod doubt;
pub mod episode;
pub mod event;
pub mod evidence;
pub mod geometry;
pub mod harness;
pub mod language;
pub mod outage;
pub mod pack;
pub mod perception;
pub mod plan;
pub mod setup;
pub mod space;
pub mod stamp;
pub mod step;
pub mod tick;
pub mod window;
pub mod yaml;
