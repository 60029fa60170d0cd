//! Auditing a recorded run, with no model and no ROS. Start at [`read`].
//!
//! [`record`] streams a bag's ticks, and each is asked two questions. `wholeness` asks whether the record agrees with
//! itself, which holds for any version. [`rules`] asks whether today's harness would say the same.
//!
//! A [`Run`] keeps the little that a diagnosis needs, so memory hardly grows with a run's length.
//!
//! [`listing`] tells what a folder holds without reading its ticks.

pub mod agreement;
mod audit;
pub mod cause;
mod comparison;
pub mod defects;
pub mod difference;
mod json;
mod latency;
pub mod listing;
mod note;
mod notes;
mod reading;
pub mod record;
pub mod report;
pub mod rules;
mod run;
mod streams;
pub mod summary;
mod text;
mod timeline;
pub mod variant;
mod wholeness;

pub use audit::Audit;
pub use note::NoteKind;
pub use reading::{read, read_under};
pub use run::Run;
pub use wholeness::Wholeness;
