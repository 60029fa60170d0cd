//! A subgoal from outside any pack, as its words and its points.

use std::sync::LazyLock;

use gamma_world::geometry::{Pixel, SAME_OBJECT_PX};
use regex::Regex;

static POINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:\bat\s*)?<\s*(-?[0-9]{1,6})\s*,\s*(-?[0-9]{1,6})\s*>").expect("it is a pattern")
});

#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    pub text: String,
    /// In lower case, with no point and no punctuation.
    pub words: String,
    pub points: Vec<Pixel>,
}

impl Sentence {
    pub fn new(text: &str) -> Self {
        let rest = POINT.replace_all(text, " ").to_lowercase();
        let words: Vec<&str> = rest.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        Self { text: text.into(), words: words.join(" "), points: points_in(text) }
    }

    /// Whether it has the words of `theirs`, about the same objects.
    pub fn says(&self, theirs: &Self) -> bool {
        self.words == theirs.words && self.distance(theirs).is_none_or(|apart| apart <= SAME_OBJECT_PX)
    }

    /// That of the two points which are furthest apart. `None` if either has none.
    pub fn distance(&self, other: &Self) -> Option<f32> {
        self.points.iter().zip(&other.points).map(|(ours, theirs)| ours.distance(*theirs)).reduce(f32::max)
    }
}

/// A text in pieces, each with the point that it is, if it is one.
pub fn pieces(text: &str) -> Vec<(&str, Option<Pixel>)> {
    let (mut pieces, mut done) = (vec![], 0);
    for found in POINT.captures_iter(text) {
        let (whole, [row, col]) = found.extract();
        let end = found.get_match().end();
        let start = end - whole.len() + whole.find('<').unwrap_or_default();
        let point = row.parse().ok().zip(col.parse().ok()).map(|(row, col)| Pixel { row, col });
        pieces.extend([(&text[done..start], None), (&text[start..end], point)]);
        done = end;
    }
    pieces.push((&text[done..], None));
    pieces
}

pub fn points_in(text: &str) -> Vec<Pixel> {
    pieces(text).into_iter().filter_map(|(_, point)| point).collect()
}
