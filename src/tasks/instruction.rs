//! Matching an instruction to one of the pack's tasks.

use crate::{
    numbers::{self, MAX_COUNT},
    pack::Pack,
    spec::{Filler, SlotType, Slots, TaskSpec},
    template::{Part, Template},
};
use indexmap::IndexMap;

pub const MAX_INSTRUCTION_CHARS: usize = 1000;

/// An instruction, understood.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// The pack's task with this index.
    Listed { index: usize, slots: Slots },
    /// The pack's sentences in words, joined by "then".
    Spelled(Vec<(String, Slots)>),
    /// Several of the pack's tasks, joined by "then".
    Joined(Vec<Task>),
}

#[derive(Debug, thiserror::Error)]
pub enum InstructionError {
    #[error("the instruction has {0} characters, and the limit is {MAX_INSTRUCTION_CHARS}; shorten it")]
    TooLong(usize),
    #[error(
        "the instruction {instruction:?} matches no task of the pack. Reword it, or add a task. The nearest patterns are:{nearest}"
    )]
    NoMatch { instruction: String, nearest: String },
}

impl Pack {
    /// Letter case, spacing and punctuation do not matter, and "2" is as good as "two".
    pub fn task(&self, instruction: &str) -> Result<Task, InstructionError> {
        let length = instruction.chars().count();
        if length > MAX_INSTRUCTION_CHARS {
            return Err(InstructionError::TooLong(length));
        }
        let said = words(instruction);
        self.listed(&said, |_| true)
            .or_else(|| self.joined(&said))
            .or_else(|| self.spelled(&said))
            .ok_or_else(|| InstructionError::NoMatch { instruction: instruction.into(), nearest: self.nearest(&said) })
    }

    fn listed(&self, said: &[String], may_be: fn(&TaskSpec) -> bool) -> Option<Task> {
        self.spec().tasks.iter().enumerate().filter(|(_, task)| may_be(task)).find_map(|(index, task)| {
            let slots = task.instructions.iter().find_map(|pattern| self.fill(&task.slots, pattern.parts(), said))?;
            Some(Task::Listed { index, slots })
        })
    }

    fn joined(&self, said: &[String]) -> Option<Task> {
        clauses(said).map(|clause| self.listed(clause, |task| task.joinable)).collect::<Option<_>>().map(Task::Joined)
    }

    /// A slot that a sentence's words leave out is as it last was, or else the first of its class.
    fn spelled(&self, said: &[String]) -> Option<Task> {
        let mut last = Slots::new();
        let step = |clause: &[String]| {
            let (name, sentence, mut slots) = self
                .spec()
                .sentences
                .iter()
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
        clauses(said).map(step).collect::<Option<_>>().map(Task::Spelled)
    }

    /// One task for each instruction pattern, with each slot's first value. None for one that names an empty set.
    pub fn example_tasks(&self) -> impl Iterator<Item = Task> {
        let patterns =
            self.spec().tasks.iter().enumerate().flat_map(|task| task.1.instructions.iter().map(move |it| (task, it)));
        patterns.filter_map(|((index, task), pattern)| {
            let mut slots = Slots::new();
            for part in pattern.parts() {
                if let Part::Slot(slot) = part {
                    slots.insert(slot.clone(), self.spellings(&task.slots[slot]).into_iter().next()?.1);
                }
            }
            Some(Task::Listed { index, slots })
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
        }
    }

    fn nearest(&self, said: &[String]) -> String {
        let said = said.join(" ");
        let mut patterns: Vec<_> = self
            .spec()
            .tasks
            .iter()
            .flat_map(|task| task.instructions.iter().map(move |pattern| (task, pattern)))
            .collect();
        patterns.sort_by_cached_key(|(_, pattern)| {
            let likeness = strsim::sorensen_dice(&said, &words(&pattern.to_string()).join(" "));
            (-1e6 * likeness) as i64
        });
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
