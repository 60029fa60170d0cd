//! Training records for the two agents, and their scores. Both come from the tick that serves them.

mod check;
mod known;
mod record;
mod score;
mod targets;
mod teacher;

pub use check::Knowability;
pub use record::Record;
pub use score::{Scorer, Scores};
pub use targets::{Tally, Targets};
