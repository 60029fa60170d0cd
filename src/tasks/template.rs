//! Sentence templates: `pick up the {cube} at {cube.point}`.

use std::fmt;

use serde::{Deserialize, Deserializer, de};

#[derive(Clone, Debug)]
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

/// An error from within a visitor gets the text's own line. One from `#[serde(try_from)]` would get its mapping's first.
impl<'de> Deserialize<'de> for Template {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        impl de::Visitor<'_> for Text {
            type Value = Template;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Template, E> {
                Template::try_from(text.to_owned()).map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Text)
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
