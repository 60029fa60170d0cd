//! Sentence templates: `pick up the {cube} at {cube.point}`.

use std::fmt;

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Template {
    source: String,
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    /// A number, a word, or an object's class.
    Slot(String),
    /// An object's point.
    Point(String),
    /// An object's class, with the words that tell it from its like.
    Words(String),
}

impl Template {
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub fn cites_point_of(&self, slot: &str) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Point(name) if name == slot))
    }
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let unbalanced = || format!("the braces in \"{source}\" do not pair up");
        let mut pieces = source.trim().split('{');
        let mut parts = vec![Part::Text(pieces.next().unwrap_or_default().into())];
        for piece in pieces {
            let (slot, text) = piece.split_once('}').ok_or_else(unbalanced)?;
            parts.push(match slot.trim().rsplit_once('.') {
                Some((object, "point")) => Part::Point(object.into()),
                Some((object, "words")) => Part::Words(object.into()),
                _ => Part::Slot(slot.trim().into()),
            });
            parts.push(Part::Text(text.into()));
        }
        if parts.iter().any(|part| matches!(part, Part::Text(text) if text.contains('}'))) {
            return Err(unbalanced());
        }
        Ok(Self { source, parts })
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}
