//! The executor's logic on a virtual clock, with a Panda that follows its trajectories as ros2_control does.

#![allow(clippy::unwrap_used)]

mod chunks;
mod descriptions;
mod files;
mod fingers;
mod holds;
mod interruptions;
mod joints;
mod primitives;
mod properties;
mod rig;
mod steps;
mod urdf;
