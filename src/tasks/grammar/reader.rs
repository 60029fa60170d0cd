//! What the steps of reading an instruction share.

use indexmap::IndexMap;
use peg::error::ParseError;

use super::{
    misreading::Misreading,
    syntax::{Clause, Noun, Phrase},
};
use crate::{
    form::{Form, ThingId},
    lexicon::{
        Lexicon, WITH_NO_PACK,
        tokens::{Span, Tokens},
        words::{NEGATIONS, is_in},
    },
    numbers,
    pack::Pack,
    spec::Verb,
    verbs::LIBRARY,
};

/// A refusal quotes this many words on each side of the one that it names.
const CONTEXT_WORDS: usize = 4;

pub type Read<T> = Result<T, Misreading>;

/// A noun, with the phrases after it that describe it.
#[derive(Clone, Copy)]
pub struct Described<'s> {
    pub noun: &'s Noun,
    pub phrases: &'s [Phrase],
}

pub struct Reader<'a> {
    pub pack: Option<&'a Pack>,
    pub lexicon: &'a Lexicon,
    pub tokens: Tokens<'a>,
    /// It has what earlier instructions have named, and gains what this one does.
    pub form: &'a mut Form,
    /// The last clause with a verb, which one with none takes over.
    pub last_clause: Option<Clause>,
    /// While a list of nouns is read: the things before the present one, whose noun it may share.
    pub list: Vec<ThingId>,
}

impl<'a> Reader<'a> {
    pub fn new(pack: Option<&'a Pack>, text: &'a str, form: &'a mut Form) -> Self {
        let lexicon = pack.map_or(&*WITH_NO_PACK, Pack::lexicon);
        Self { pack, lexicon, tokens: Tokens::new(text), form, last_clause: None, list: vec![] }
    }

    pub fn verbs(&self) -> &'a IndexMap<String, Verb> {
        self.pack.map_or(&LIBRARY.verbs, |pack| &pack.spec().verbs)
    }

    pub fn parse<T>(&self, rule: impl FnOnce(&[&str], &Lexicon) -> Result<T, ParseError<usize>>) -> Read<T> {
        rule(&self.tokens.words(), self.lexicon).map_err(|error| self.misread_at(error.location))
    }

    /// Names the token at which no rule goes on.
    pub fn misread_at(&self, at: usize) -> Misreading {
        let words = self.tokens.words();
        let context = self.tokens.text(&(at.saturating_sub(CONTEXT_WORDS)..words.len().min(at + CONTEXT_WORDS + 1)));
        if !words.iter().any(|word| word.contains(char::is_alphanumeric)) {
            return Misreading::Empty;
        }
        // The rules may have gone a word past a negation, as in "do not".
        let mut near = at.saturating_sub(1)..words.len().min(at + 2);
        match (near.find(|at| is_in(NEGATIONS, words[*at])), at < words.len()) {
            (Some(at), _) => Misreading::Prohibition(self.tokens.text(&(at..at + 1))),
            (None, true) if is_no_count(words[at]) => Misreading::Count(self.tokens.text(&(at..at + 1))),
            (None, true) => Misreading::Word { word: self.tokens.text(&(at..at + 1)), context },
            (None, false) => Misreading::Unfinished(context),
        }
    }

    /// Names a word within a span that has no meaning there.
    pub fn misread_word(&self, word: &str, span: &Span) -> Misreading {
        Misreading::Word { word: word.into(), context: self.tokens.text(span) }
    }
}

fn is_no_count(word: &str) -> bool {
    word.ends_with(|it: char| it.is_ascii_digit()) && numbers::read_cardinal(word).is_none()
}

impl Described<'_> {
    pub fn span(&self) -> Span {
        // A clause with no verb borrows its phrases from the one before it.
        self.noun.span.start..self.phrases.iter().map(|it| it.span.end).fold(self.noun.span.end, usize::max)
    }
}
