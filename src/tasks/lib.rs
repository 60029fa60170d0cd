//! Packs, the instructions that they understand, their plans, and their wording. Start at [`pack::Pack`].
//!
//! A task follows from the first instruction and the bank. The operator's later words are lines, and each stage reads
//! them with the same grammar, so no stage keeps a task of its own.

pub mod conversation;
pub mod describing;
pub mod digest;
pub mod form;
pub mod grammar;
mod grounding;
pub mod instruction;
mod lexicon;
mod matching;
pub mod models_plan;
mod naming;
mod numbers;
mod own_task;
pub mod pack;
pub mod patterns;
pub mod plan;
pub mod planner;
mod progress;
pub mod prompt;
pub mod reference;
pub mod script;
pub mod spec;
mod task;
pub mod template;
pub mod validate;
pub mod verbs;
mod wording;
