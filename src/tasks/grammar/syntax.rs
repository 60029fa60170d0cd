//! An instruction's clauses and phrases, before anything is known of what they mean.

use crate::{
    form::{Replay, Turn},
    lexicon::tokens::Span,
};

/// Clauses that "and" or a comma joins. A condition or a repeat covers them all, and "then" ends them.
#[derive(Clone, Debug)]
pub struct Run {
    pub commands: Vec<Command>,
    pub guard: Option<Guard>,
}

#[derive(Clone, Debug)]
pub struct Guard {
    pub span: Span,
    pub kind: GuardKind,
    pub test: Test,
    pub otherwise: Vec<Command>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuardKind {
    If,
    Unless,
    Until,
}

/// "The cube is not on the plate", or "there is a cube".
#[derive(Clone, Debug)]
pub struct Test {
    pub subject: Noun,
    pub is_negated: bool,
    pub state: State,
}

#[derive(Clone, Debug)]
pub enum State {
    /// As in "there is a cube", or "the cube is visible".
    Present,
    /// "The cube is there", which may also be the place that was last named.
    There,
    Placed(String, Noun),
    /// "That is not on the plate".
    Off(Noun),
    /// "Empty" or "hidden".
    Adjective(String),
}

#[derive(Clone, Debug)]
pub enum Command {
    Clause(Clause),
    /// Its verb is not the library's, or it asks for a manner that no predicate can tell.
    Unverified(Span),
    /// Two sets of commands in the order of the text, of which the second is to be done first.
    Reversed(Vec<Command>, Vec<Command>),
    /// What came before is done this often in all.
    Repeat {
        times: u32,
        span: Span,
    },
    AsShown(Replay),
    /// "And leave it open", of what the last clause has put something in.
    LeaveOpen(Span),
    /// "Watch the video", which asks nothing of the arm.
    Watch,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub span: Span,
    /// Several share the things, as in "open and close the drawer". With none, the last clause's is meant.
    pub verbs: Vec<String>,
    pub things: Vec<Noun>,
    pub complements: Vec<Complement>,
}

#[derive(Clone, Debug)]
pub enum Complement {
    Phrase(Phrase),
    Particle(String),
    /// "Where it was". With no noun, it is the clause's own thing.
    Former(Option<Noun>),
    /// "Where the cookies were put".
    WherePut(Noun),
    /// The place that was last named.
    There,
    Times(u32),
    Except(Vec<Noun>),
    InOrder,
    InReverse,
    /// "Again", "too" or "one by one", which change no step.
    Filler,
}

/// A link and its noun, or an ending with none. It gives the verb's target, or describes the noun before it.
#[derive(Clone, Debug)]
pub struct Phrase {
    pub span: Span,
    pub link: String,
    pub noun: Option<Noun>,
}

#[derive(Clone, Debug)]
pub struct Noun {
    pub span: Span,
    pub determiner: Determiner,
    /// With the words that single it out: "leftmost red cube". A pronoun has none.
    pub words: Vec<String>,
    pub relative: Option<Box<Relative>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Determiner {
    Bare,
    Definite,
    Indefinite,
    Another,
    Count(u32),
    All,
    It,
    Them,
}

impl Determiner {
    pub fn is_a_pronoun(self) -> bool {
        matches!(self, Self::It | Self::Them)
    }
}

#[derive(Clone, Debug)]
pub enum Relative {
    Hiding(Noun),
    Is(State),
    /// "That was touched", or with `is_target` "that it was put on".
    Past {
        verb: String,
        is_target: bool,
        turn: Option<Turn>,
    },
}

/// What may follow "no,".
#[derive(Clone, Debug)]
pub enum Correction {
    /// "The green one", and what describes it.
    Thing(Noun, Vec<Phrase>),
    /// "Not the green one".
    Not(Noun),
    /// "In the tray".
    Target(Vec<Complement>),
    Instead(Vec<Run>),
}

#[derive(Clone, Debug)]
pub enum Question {
    /// "Where is the cube?", and "which cup hides it?"
    Where(Noun),
    /// "What is under the cup?"
    Under(Noun, Vec<Phrase>),
    /// "How many times has it poured?", and "which cube was touched?"
    HowOften {
        verb: String,
        thing: Option<Noun>,
        phrases: Vec<Phrase>,
    },
    Which(Noun),
    HowMany(Noun),
    Done,
    Left,
}
