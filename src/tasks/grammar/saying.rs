//! What kind of thing the operator has said during a run.

use super::parser;
use crate::{
    lexicon::{tokens::Tokens, words::is_in},
    pack::Pack,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Saying {
    Question,
    Correction,
    /// "That's all".
    Ending,
    /// "Stop" or "hold on", with nothing to do in its place.
    Halt,
    Done,
    Instruction,
}

pub fn kind_of(pack: &Pack, text: &str) -> Saying {
    let tokens = Tokens::new(text);
    let words = tokens.words();
    let first =
        words.iter().copied().find(|word| !is_in("please and so ok okay now robot ,", word)).unwrap_or_default();
    if is_in("what what's which where where's how is are has have did was were why who when", first)
        || words.starts_with(&["under", "which"])
    {
        Saying::Question
    } else if parser::is_an_ending(&words, pack.lexicon()).is_ok() {
        Saying::Ending
    } else if parser::is_a_halt(&words, pack.lexicon()).is_ok() {
        Saying::Halt
    } else if first == "done" {
        Saying::Done
    } else if words.contains(&"instead") || parser::is_an_objection(&words, pack.lexicon()).is_ok() {
        Saying::Correction
    } else {
        Saying::Instruction
    }
}
