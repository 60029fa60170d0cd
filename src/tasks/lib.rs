//! Packs, the instructions that they understand, their plans, and their wording. Start at [`pack::Pack`].

pub mod describing;
pub mod digest;
pub mod instruction;
mod naming;
mod numbers;
pub mod pack;
pub mod patterns;
pub mod plan;
pub mod planner;
mod progress;
pub mod prompt;
pub mod reference;
pub mod script;
pub mod spec;
pub mod template;
pub mod validate;
mod wording;
