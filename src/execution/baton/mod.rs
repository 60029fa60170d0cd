//! The baton node's logic, around the skill that [`gamma_baton::Baton`] runs.

mod dispatcher;
mod trial;
mod wrist;

pub use dispatcher::{Dispatcher, Job};
pub use wrist::{WristCamera, wrist_view};
