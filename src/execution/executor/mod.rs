//! The executor node's logic, around the arm's controller.

mod arbiter;
mod subgoals;

pub use arbiter::{Arbiter, Cycle, Drivers, Finished};
