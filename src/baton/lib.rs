//! Baton: how each skill is done, and what each boundary between skills needs.
//!
//! Nothing here reads a clock, a socket or a file. [`Baton`] does one subgoal on a [`Rig`], and the
//! [`explorer::Explorer`] fills the [`SkillMemory`] that it reads.
//!
//! It is straight-line code over a blocking [`Rig`], and no state machine, so that a skill reads as the list of steps
//! that it is. The node runs it on a thread of its own, and a simulator's rig steps the world within each call.

pub mod agent;
mod blame;
mod conduct;
pub mod contract;
mod drawing;
pub mod explorer;
mod goal;
pub mod lesson;
mod places;
pub mod posture;
mod rig;
mod runner;
mod scheduler;
pub mod skill;
mod skill_memory;
mod staging;
mod subtask;
pub mod trial;
mod verifier;
pub mod whole_task;

pub use blame::write_back;
pub use conduct::{Baton, Source, Transitions};
pub use drawing::draw;
pub use goal::Goal;
pub use rig::{Model, Rig, WristView};
pub use runner::Report;
pub use scheduler::Brief;
pub use skill_memory::SkillMemory;
pub use subtask::{Subtask, decompose, plain_kind};
