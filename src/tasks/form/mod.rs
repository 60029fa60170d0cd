//! The task form: what an instruction means, with no word left to read. It is evaluated against the bank on each tick.
//!
//! `walk` goes through a form and adds the steps that its verbs imply. It plays them on a stage: `sketch`, which reads
//! them back with no scene, or `progress`, which finds their objects in the bank and says which are still open.

mod demonstration;
mod progress;
mod selection;
mod sketch;
mod types;
mod walk;
mod watch;

pub(crate) use progress::{Position, evaluate};
pub(crate) use selection::candidates_now;
pub use sketch::ReadStep;
pub(crate) use sketch::{check_preconditions, sketch};
pub use types::*;
pub use watch::Watch;
