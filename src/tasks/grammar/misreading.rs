//! Why the grammar refuses a text.

use crate::numbers::MAX_COUNT;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Misreading {
    #[error("the instruction is empty; say what the robot is to do")]
    Empty,
    #[error("the word \"{word}\" is not understood in \"{context}\"; reword it, or leave it out")]
    Word { word: String, context: String },
    #[error("\"{0}\" is not understood; a count is a whole number from 1 to {MAX_COUNT}")]
    Count(String),
    #[error("the instruction stops short after \"{0}\"")]
    Unfinished(String),
    #[error("\"{0}\" forbids something, and gamma cannot verify that; say what to do, or use \"except\"")]
    Prohibition(String),
    #[error("the pack has no \"{noun}\"; it has {known}")]
    Noun { noun: String, known: String },
    /// The question to the user.
    #[error("{0}")]
    Ambiguous(String),
    #[error("the task contradicts itself: {0}")]
    Contradiction(String),
    #[error("{0}")]
    Impossible(String),
    #[error("\"{words}\" has descriptions within descriptions more than {limit} deep; say it more simply")]
    TooDeep { words: String, limit: usize },
}
