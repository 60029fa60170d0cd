//! Events, the append-only [`Bank`] of their lines, and the beliefs that are folded from it.

mod bank;
pub mod beliefs;
mod canonical;
pub mod doubt;
pub mod event;
pub mod line;
mod recollection;
pub mod step;

pub use bank::{Bank, NewLines};
