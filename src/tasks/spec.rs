//! `pack.yaml`, key for key. `docs/packs.md` describes each.

use crate::template::Template;
use gamma_evidence::Predicate;
use gamma_world::{
    classes::{Class, ClassTable},
    detector::DetectorKind,
    geometry::Polygon,
    sampling::{FrameSpec, TickSpec},
};
use indexmap::IndexMap;
use serde::Deserialize;
use std::fmt;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PackSpec {
    #[serde(default)]
    pub tick: TickSpec,
    pub frame: FrameSpec,
    pub detector: DetectorSpec,
    /// Nothing that is first seen outside it is tracked.
    pub work_area: Option<Polygon>,
    pub classes: IndexMap<String, Class>,
    /// Names that slots can use for several classes. Unlike groups, they may overlap and say nothing of looks.
    #[serde(default)]
    pub sets: IndexMap<String, Vec<String>>,
    pub sentences: IndexMap<String, Sentence>,
    pub tasks: Vec<TaskSpec>,
    /// The subgoal once the plan is completed.
    #[serde(default = "all_tasks_completed")]
    pub finished: String,
    pub prompts: Option<PromptsSpec>,
}

impl PackSpec {
    pub(crate) fn class_table(&self) -> ClassTable {
        ClassTable { classes: self.classes.clone(), sets: self.sets.clone(), work_area: self.work_area.clone() }
    }

    /// Whether both make the same windows of the same frames.
    pub fn grounds_as(&self, other: &Self) -> bool {
        TickSpec { handoff_ticks: other.tick.handoff_ticks, ..self.tick } == other.tick
            && (self.frame, &self.detector, &self.classes) == (other.frame, &other.detector, &other.classes)
            && self.work_area == other.work_area
    }
}

fn all_tasks_completed() -> String {
    "all tasks completed".into()
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DetectorSpec {
    /// The back end to use unless a flag or a parameter names another.
    pub default: DetectorKind,
    pub weights: Option<String>,
    #[serde(default = "default_min_score")]
    pub min_score: f32,
}

fn default_min_score() -> f32 {
    0.35
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sentence {
    pub text: Template,
    /// The same with no points, for a policy that reads none.
    pub words: Option<Template>,
    #[serde(default)]
    pub slots: IndexMap<String, SlotType>,
    /// All must hold for the sentence to be completed.
    #[serde(with = "serde_yaml::with::singleton_map_recursive")]
    pub evidence: Vec<Predicate>,
    /// Whether to watch for it in a demonstration.
    #[serde(default)]
    pub demonstrated: bool,
    #[serde(default)]
    pub budget: Budget,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Budget {
    pub seconds: f64,
    /// How often the executor may fail at the step, and how often its object may be missed or dropped.
    pub retries: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self { seconds: 60.0, retries: 2 }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "SlotTypeSpec")]
pub enum SlotType {
    /// "two".
    Count,
    /// "two times", or "twice".
    Times,
    /// "second".
    Ordinal,
    OneOf(Vec<String>),
    /// An object of this class or group.
    Class(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a slot's type is count, times, ordinal, a class, a group, or a list of words")]
enum SlotTypeSpec {
    Name(String),
    Words(Vec<String>),
}

impl From<SlotTypeSpec> for SlotType {
    fn from(spec: SlotTypeSpec) -> Self {
        match spec {
            SlotTypeSpec::Words(words) => Self::OneOf(words),
            SlotTypeSpec::Name(name) => match name.as_str() {
                "count" => Self::Count,
                "times" => Self::Times,
                "ordinal" => Self::Ordinal,
                _ => Self::Class(name),
            },
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskSpec {
    pub instructions: Vec<Template>,
    #[serde(default)]
    pub slots: IndexMap<String, SlotType>,
    /// A fixed plan. Each item maps one sentence to what fills its slots.
    pub steps: Option<Vec<IndexMap<String, IndexMap<String, Filler>>>>,
    /// The file of a Rhai plan.
    pub script: Option<String>,
    /// Whether "then" may join it to others that say so. Its number of steps must not depend on the bank.
    #[serde(default)]
    pub joinable: bool,
}

/// Each slot's value, by the slot's name.
pub type Slots = IndexMap<String, Filler>;

/// A slot's value before it is looked up in the bank.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a slot is filled with a number, a class, a word, or the name of an instruction's slot")]
pub enum Filler {
    Number(u32),
    Name(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgentRole {
    Writer,
    Reasoner,
}

impl AgentRole {
    pub const ALL: [Self; 2] = [Self::Writer, Self::Reasoner];

    /// It is also the name of the agent's node, of its parameter, and of its key in `prompts`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Writer => "writer",
            Self::Reasoner => "reasoner",
        }
    }
}

impl fmt::Display for AgentRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What a language model is asked in each role.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PromptsSpec {
    pub writer: PromptSpec,
    pub reasoner: PromptSpec,
}

impl PromptsSpec {
    pub fn of(&self, role: AgentRole) -> &PromptSpec {
        match role {
            AgentRole::Writer => &self.writer,
            AgentRole::Reasoner => &self.reasoner,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PromptSpec {
    /// The files of the two turns' templates.
    pub system: String,
    pub user: String,
    /// Of the answer.
    pub max_tokens: usize,
}

impl Sentence {
    /// Its `words`, or else its `text`.
    pub fn in_words(&self) -> &Template {
        self.words.as_ref().unwrap_or(&self.text)
    }
}
