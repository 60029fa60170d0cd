//! The state machines that the nodes and the lockstep share, on a virtual clock.

#![allow(clippy::unwrap_used)]

mod arbiter;
mod cameras;
mod dispatcher;
mod goal_sender;
mod kitchen;
#[path = "../../arm/tests/urdf.rs"]
mod urdf;
