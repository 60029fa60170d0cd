//! The conductor's logic: when an episode starts and ends, and when the arm must hold. Start at [`Conductor`].

mod backlog;
mod conductor;
mod directive;
mod episode;
mod health;
mod heartbeats;
mod limits;
mod tags;

pub use backlog::Stage;
pub use conductor::Conductor;
pub use directive::{Directive, DirectiveHold, HoldCause};
pub use episode::{CLIENTS_WORD, Episode, Execution, Mark, Outcome};
pub use health::Health;
pub use limits::Limits;
pub use tags::Tags;
