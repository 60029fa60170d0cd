//! Baton: how each skill is done, and what each boundary between skills needs.
//!
//! Nothing here reads a clock, a socket or a file. [`Baton`] does one subgoal on a [`Rig`], and the
//! [`explorer::Explorer`] fills the [`Memory`] that it reads.

pub mod agent;
mod blame;
mod conduct;
pub mod contract;
mod drawing;
pub mod explorer;
pub mod lesson;
mod memory;
mod places;
pub mod posture;
mod rig;
mod runner;
mod scheduler;
pub mod skill;
mod staging;
mod subtask;
mod verifier;
pub mod whole_task;

pub use blame::write_back;
pub use conduct::{Baton, Goal, Source, Transitions};
pub use drawing::draw;
pub use memory::Memory;
pub use rig::{Model, Rig, WristView};
pub use runner::Report;
pub use scheduler::Brief;
pub use subtask::{Subtask, decompose};
