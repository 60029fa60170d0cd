//! The reports: HTML files that load nothing. A run's text reaches them only as JSON, or through an escaping template.

mod arm;
pub mod folder;
mod labels;
mod page;
mod picture;
mod run;
mod ticks;

pub use run::{RunPage, WhatIf};
