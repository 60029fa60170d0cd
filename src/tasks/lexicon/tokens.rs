//! Splitting a text into words and punctuation.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

/// "2.5" and "-3" stay whole, so that they are named in a refusal, and never read as 2 or 3. A hyphen joins nothing.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[0-9]+[./][0-9]+|\B[-−][0-9]+|[\p{L}\p{N}\p{M}]+(?:['’]\p{L}+)*|[^\s\p{Cf}\p{Pd}_"'“”‘’`()]"#)
        .expect("it is a pattern")
});

/// Tokens by their indices.
pub type Span = Range<usize>;

pub struct Tokens<'t> {
    text: &'t str,
    /// In lower case.
    words: Vec<String>,
    bytes: Vec<Range<usize>>,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        let found = TOKEN.find_iter(text).map(|it| (it.as_str().to_lowercase().replace('’', "'"), it.range()));
        let (words, bytes) = found.unzip();
        Self { text, words, bytes }
    }

    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }

    /// As the user typed them, on one line.
    pub fn text(&self, span: &Span) -> String {
        let Some((first, last)) = self.bytes[span.clone()].first().zip(self.bytes[span.clone()].last()) else {
            return String::new();
        };
        self.text[first.start..last.end].split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// The words of a name or a phrase, as an instruction's tokens would have them.
pub fn words_of(phrase: &str) -> Vec<String> {
    Tokens::new(phrase).words
}
