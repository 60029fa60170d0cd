//! A sentence as a regular expression, and back from its words to a step.

use crate::{
    numbers,
    pack::Pack,
    spec::{Sentence, SlotType},
    template::Part,
};
use gamma_bank::step::{Argument, Spot, Step, Value};
use gamma_world::{
    geometry::{Pixel, nearest},
    object::Object,
};
use regex::Regex;

pub const POINT: &str = "<-?[0-9]{1,4}, -?[0-9]{1,4}>";

pub fn any_of(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| regex::escape(word.as_ref())).collect::<Vec<_>>().join("|")
}

/// Matches a whole text, in any letter case.
pub fn whole(pattern: &str) -> Result<Regex, regex::Error> {
    Regex::new(&format!("(?i)^(?:{pattern})$"))
}

/// Takes what [`POINT`] has matched.
pub fn point(text: &str) -> Option<Pixel> {
    let (row, col) = text.trim_matches(['<', '>']).split_once(", ")?;
    Some(Pixel { row: row.parse().ok()?, col: col.parse().ok()? })
}

impl Pack {
    /// The pattern has a group for each slot and point of the sentence's text.
    pub fn pattern(&self, sentence: &Sentence) -> String {
        let part = |part: &Part| match part {
            Part::Text(text) => regex::escape(text),
            Part::Point(_) => format!("({POINT})"),
            Part::Slot(slot) | Part::Words(slot) => format!("({})", any_of(self.words_for(&sentence.slots[slot]))),
        };
        sentence.text.parts().iter().map(part).collect()
    }

    /// `groups` are those of the sentence's pattern. A sentence may give only an object's class or only its point,
    /// and the rest is then that of the first object in `known` that fits best.
    pub fn step(&self, name: &str, groups: &[&str], known: &[Object]) -> Option<Step> {
        let sentence = &self.spec().sentences[name];
        let blanks = sentence.text.parts().iter().filter(|part| !matches!(part, Part::Text(_)));
        let said = |blank: Part| blanks.clone().zip(groups).find(|(it, _)| **it == blank).map(|(_, words)| *words);
        let mut arguments = vec![];
        for (slot, kind) in &sentence.slots {
            let is_said = |(_, word): &(u32, String)| {
                said(Part::Slot(slot.clone())).map(str::to_lowercase) == Some(word.to_lowercase())
            };
            let word = (1..).zip(self.words_for(kind)).find(is_said);
            let value = match (kind, word, said(Part::Point(slot.clone())).and_then(point)) {
                (_, None, None) => continue,
                (SlotType::Class(group), word, point) => {
                    Value::Object(self.object(word.as_ref().map_or(group, |(_, class)| class), point, known)?)
                }
                (SlotType::Place | SlotType::FreeSpot, word, point) => Value::Spot(Spot {
                    class: word.map(|(_, class)| class).unwrap_or_default(),
                    point: point.unwrap_or_default(),
                }),
                (SlotType::OneOf(_), word, _) => Value::Word(word?.1),
                (_, word, _) => Value::Number(word?.0),
            };
            arguments.push(Argument { slot: slot.clone(), value });
        }
        Some(Step { sentence: name.into(), arguments })
    }

    fn object(&self, class: &str, point: Option<Pixel>, known: &[Object]) -> Option<Object> {
        let alike = known.iter().filter(|object| self.classes().is_a(&object.class, class));
        let meant = nearest(alike, |object| point.map_or(0.0, |point| point.distance(object.point)));
        Some(Object {
            track: Object::UNBOUND,
            class: meant.map(|object| &*object.class).or(self.classes().members(class).next())?.into(),
            point: point.or(meant.map(|object| object.point)).unwrap_or_default(),
        })
    }

    /// Numbers are in order from 1.
    fn words_for(&self, slot: &SlotType) -> Vec<String> {
        let counted = |spell: fn(u32) -> String| (1..=numbers::MAX_COUNT).map(spell).collect();
        match slot {
            SlotType::Count => counted(numbers::cardinal),
            SlotType::Times => counted(numbers::times),
            SlotType::Ordinal => counted(numbers::ordinal),
            SlotType::OneOf(words) => words.clone(),
            SlotType::Place | SlotType::FreeSpot => self.spec().classes.keys().cloned().collect(),
            SlotType::AnyWords => vec![],
            SlotType::Class(group) => self.classes().members(group).map(Into::into).collect(),
        }
    }
}
