//! The grammar: from plain words to a task form, with no model. Every word is either understood or named in a refusal.
//!
//! `lexicon` has the words, and `parser` finds the clauses. `clause` then works out which verb each has and what belongs
//! to what, `nouns` which things it names, and `reading` puts them together as the form's nodes.

mod actions;
mod clause;
mod conditions;
mod correction;
mod deed;
mod ellipsis;
mod joining;
mod misreading;
mod nouns;
mod parser;
mod places;
mod pronouns;
mod questions;
mod reader;
mod reading;
mod saying;
mod selectors;
mod syntax;

pub(crate) use correction::{Amendment, amend};
pub use misreading::Misreading;
pub(crate) use questions::{Query, query};
pub(crate) use reading::read_into;
pub(crate) use saying::{Saying, kind_of};
