//! `pack.yaml`, key for key. `docs/packs.md` describes each.

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::template::Template;
use crate::{evidence::Predicate, geometry::Polygon};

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

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct TickSpec {
    pub seconds: f64,
    /// Seconds between sampled frames.
    pub frame_stride: f64,
    /// How long a completion waits after its evidence holds.
    pub handoff_ticks: u32,
}

impl Default for TickSpec {
    fn default() -> Self {
        Self { seconds: 0.8, frame_stride: 0.2, handoff_ticks: 0 }
    }
}

impl TickSpec {
    pub fn stride(&self) -> Duration {
        Duration::from_micros((self.frame_stride * 1e6).round() as u64)
    }

    /// The frames that are new in each window.
    pub fn frames(&self) -> u32 {
        (self.seconds / self.frame_stride).round() as u32
    }
}

/// The policy's image frame, in which every point is given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrameSpec {
    pub height: u32,
    pub width: u32,
    pub fit: Fit,
}

/// How a picture of another shape is brought into the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    /// All of it, centred on black.
    Pad,
    /// Its centre, filling the frame.
    Crop,
    /// All of it, stretched.
    Squash,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DetectorSpec {
    /// The back end to use unless a flag or a parameter names another.
    pub default: String,
    pub weights: Option<String>,
    #[serde(default = "default_min_score")]
    pub min_score: f32,
}

fn default_min_score() -> f32 {
    0.35
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Class {
    pub role: Role,
    /// A name that slots can use for this class and others like it.
    pub group: Option<String>,
    /// How many of it there are. No more are tracked.
    pub count: Option<usize>,
    /// What to ask an open-vocabulary detector for.
    pub phrase: Option<String>,
    /// Whether that detector takes its point and size from its mask, not from its box.
    pub mask: bool,
    pub color: Option<ColorRange>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It can be picked up and hidden.
    #[default]
    Object,
    /// It can be picked up, and hides the objects that it is put over.
    Cover,
    /// It is never picked up.
    Fixture,
    /// It shows on something else for a while, as a light does.
    Mark,
    /// The point between the fingers, a robot's or a person's.
    Hand,
    /// It only gets in the way.
    Arm,
}

impl Role {
    pub fn is_tracked(self) -> bool {
        !matches!(self, Self::Mark | Self::Hand | Self::Arm)
    }

    pub fn is_graspable(self) -> bool {
        matches!(self, Self::Object | Self::Cover)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ColorRange {
    /// In degrees. A range may wrap through 0.
    pub hue: [f32; 2],
    /// In per cent.
    pub saturation: [f32; 2],
    pub value: [f32; 2],
    /// Smaller patches are noise.
    pub min_pixels: u32,
}

impl Default for ColorRange {
    fn default() -> Self {
        Self { hue: [0.0, 360.0], saturation: [0.0, 100.0], value: [0.0, 100.0], min_pixels: 20 }
    }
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

/// A slot's value before it is looked up in the bank.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a slot is filled with a number, a class, a word, or the name of an instruction's slot")]
pub enum Filler {
    Number(u32),
    Name(String),
}

/// What a language model is asked in each role.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PromptsSpec {
    pub writer: PromptSpec,
    pub reasoner: PromptSpec,
}

impl PromptsSpec {
    pub(super) fn by_role(&self) -> [(&'static str, &PromptSpec); 2] {
        [("writer", &self.writer), ("reasoner", &self.reasoner)]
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
