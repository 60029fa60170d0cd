//! Agents propose, evidence decides. [`tick::Memory::tick`] shows the whole tick in one function.

pub mod agent;
pub mod attempt;
pub mod built_in;
mod checking;
pub mod claim;
pub mod decision;
mod facts;
mod harness;
mod hearing;
mod holds;
mod lifts;
pub mod likeness;
pub mod outage;
mod points;
mod question;
pub mod sayings;
pub mod spots;
mod subgoal;
pub mod switches;
pub mod tick;
pub mod verdict;
mod witness;

pub use facts::ON_THE_MODELS_WORD;
pub use harness::{Harness, WindowError, check_pack};

/// Names the rules by which this build judges. It is a digest of their source code, which `build.rs` makes.
pub const RULES_VERSION: &str = env!("GAMMA_RULES_VERSION");
