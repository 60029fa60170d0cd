//! Matching an instruction to one of the pack's own patterns.

use crate::{
    numbers::{self, MAX_COUNT},
    pack::Pack,
    spec::{Filler, SlotType, Slots, TaskSpec},
    template::{Part, Template},
};
use indexmap::IndexMap;

/// Between two texts: how alike they must be for one to be worth showing for the other.
const ALIKE: f64 = 0.6;

impl Pack {
    /// The task's index, and its slots.
    pub(crate) fn listed(&self, said: &[String]) -> Option<(usize, Slots)> {
        let blunt: Vec<String> = said.iter().filter(|word| *word != "please").cloned().collect();
        self.spec().tasks.iter().enumerate().find_map(|(index, task)| {
            let fill = |pattern: &Template| {
                [said, &blunt].into_iter().find_map(|it| self.fill(&task.slots, pattern.parts(), it))
            };
            Some((index, task.instructions.iter().find_map(fill)?))
        })
    }

    /// A slot that a sentence's words leave out is as it last was, or else the first of its class.
    pub(crate) fn spelled(&self, said: &[String]) -> Option<Vec<(String, Slots)>> {
        let mut last = Slots::new();
        let step = |clause: &[String]| {
            let (name, sentence, mut slots) = self
                .spec()
                .own_sentences()
                .find_map(|(name, it)| Some((name, it, self.fill(&it.slots, it.in_words().parts(), clause)?)))?;
            for (slot, kind) in &sentence.slots {
                let SlotType::Class(group) = kind else { continue };
                let is_one = |it: &&Filler| matches!(it, Filler::Name(class) if self.classes().is_a(class, group));
                let unsaid = last.get(slot).filter(is_one).cloned().unwrap_or(Filler::Name(group.clone()));
                slots.entry(slot.clone()).or_insert(unsaid);
            }
            last.extend(slots.clone());
            (slots.len() == sentence.slots.len()).then(|| (name.clone(), slots))
        };
        clauses(said).map(step).collect()
    }

    /// For each instruction pattern, its task's index and a value for each slot. None for one that names an empty set.
    pub(crate) fn examples(&self) -> impl Iterator<Item = (usize, Slots)> {
        let patterns =
            self.spec().tasks.iter().enumerate().flat_map(|task| task.1.instructions.iter().map(move |it| (task, it)));
        patterns.filter_map(|((index, task), pattern)| {
            let mut slots = Slots::new();
            for part in pattern.parts() {
                if let Part::Slot(slot) = part
                    && !slots.contains_key(slot)
                {
                    let values: Vec<Filler> = self.spellings(&task.slots[slot]).into_iter().map(|(_, it)| it).collect();
                    let unused = values.iter().find(|value| slots.values().all(|used| used != *value));
                    slots.insert(slot.clone(), unused.or(values.first())?.clone());
                }
            }
            Some((index, slots))
        })
    }

    /// The slots' values, if `said` is exactly these parts.
    fn fill(&self, types: &IndexMap<String, SlotType>, parts: &[Part], said: &[String]) -> Option<Slots> {
        let Some((part, rest)) = parts.split_first() else {
            return said.is_empty().then(IndexMap::new);
        };
        match part {
            Part::Text(text) => self.fill(types, rest, said.strip_prefix(&words(text)[..])?),
            Part::Point(_) => None,
            Part::Slot(slot) | Part::Words(slot) => {
                self.spellings(&types[slot]).into_iter().find_map(|(spelling, value)| {
                    let mut slots = self.fill(types, rest, said.strip_prefix(&words(&spelling)[..])?)?;
                    let agrees = slots.insert(slot.clone(), value.clone()).is_none_or(|later| later == value);
                    agrees.then_some(slots)
                })
            }
        }
    }

    fn spellings(&self, slot: &SlotType) -> Vec<(String, Filler)> {
        let numbers = |spell: fn(u32) -> Vec<String>| {
            (1..=MAX_COUNT).flat_map(|n| spell(n).into_iter().map(move |text| (text, Filler::Number(n)))).collect()
        };
        let name = |name: &str| (name.to_owned(), Filler::Name(name.into()));
        match slot {
            SlotType::Count => numbers(numbers::cardinal_spellings),
            SlotType::Times => numbers(numbers::times_spellings),
            SlotType::Ordinal => numbers(numbers::ordinal_spellings),
            SlotType::OneOf(words) => words.iter().map(|word| name(word)).collect(),
            SlotType::Class(group) => self.classes().members(group).map(name).collect(),
            SlotType::Place | SlotType::FreeSpot | SlotType::AnyWords => vec![],
        }
    }

    /// The patterns that are most like an instruction, each on a new line.
    pub(crate) fn nearest(&self, said: &[String]) -> String {
        let said = said.join(" ");
        let mut patterns: Vec<_> = self
            .spec()
            .tasks
            .iter()
            .flat_map(|task| task.instructions.iter().map(move |pattern| (task, pattern)))
            .collect();
        let likeness = |pattern: &Template| strsim::sorensen_dice(&said, &words(&pattern.to_string()).join(" "));
        patterns.retain(|(_, pattern)| likeness(pattern) >= ALIKE);
        patterns.sort_by_cached_key(|(_, pattern)| (-1e6 * likeness(pattern)) as i64);
        let show = |(task, pattern): &(&TaskSpec, &Template)| -> String {
            let parts = pattern.parts().iter().map(|part| match part {
                Part::Text(text) => text.clone(),
                Part::Slot(slot) | Part::Point(slot) | Part::Words(slot) => {
                    format!("{{{}}}", self.choices(&task.slots[slot]))
                }
            });
            format!("\n  {}", parts.collect::<String>())
        };
        patterns.iter().take(3).map(show).collect()
    }

    fn choices(&self, slot: &SlotType) -> String {
        match slot {
            SlotType::Count => format!("1 to {MAX_COUNT}"),
            SlotType::Times => format!("1 to {MAX_COUNT} times"),
            SlotType::Ordinal => "first|second|...".into(),
            SlotType::OneOf(words) => words.join("|"),
            SlotType::Class(group) => self.classes().members(group).collect::<Vec<_>>().join("|"),
            SlotType::Place | SlotType::FreeSpot | SlotType::AnyWords => "...".into(),
        }
    }
}

/// What stands between "then" or "and then".
fn clauses(said: &[String]) -> impl Iterator<Item = &[String]> {
    said.split(|word| word == "then").map(|clause| clause.strip_suffix(&["and".to_owned()]).unwrap_or(clause))
}

/// Lower-case words, with numbers in digits. A minus sign stays, so that "-2" is not read as 2.
pub fn words(text: &str) -> Vec<String> {
    let is_negative = |chunk: &str| chunk.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let in_digits = |word: &str| match (1..=20).find(|&n| numbers::cardinal(n) == word) {
        Some(number) => number.to_string(),
        None => word.to_owned(),
    };
    let text = text.to_lowercase();
    let chunks = text.split_whitespace();
    let words = chunks.flat_map(|chunk| chunk.split(move |c: char| !c.is_alphanumeric() && !is_negative(chunk)));
    words.filter(|word| !word.is_empty()).map(in_digits).collect()
}
