//! Baton on a world of a few rules, and on a rig that only takes notes.

#![allow(clippy::unwrap_used)]

mod explorer;
mod programs;
mod runner;
mod world;
