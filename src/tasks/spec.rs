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
use std::{fmt, sync::LazyLock};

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
    /// Once the pack is read, this and `sentences` have the library's too.
    #[serde(default)]
    pub verbs: IndexMap<String, Verb>,
    #[serde(default)]
    pub sentences: IndexMap<String, Sentence>,
    #[serde(default)]
    pub tasks: Vec<TaskSpec>,
    /// The subgoal once the plan is completed.
    #[serde(default = "all_tasks_completed")]
    pub finished: String,
    /// With none, the pack has the default ones.
    pub(crate) prompts: Option<PromptsSpec>,
}

impl PackSpec {
    pub(crate) fn class_table(&self) -> ClassTable {
        ClassTable { classes: self.classes.clone(), sets: self.sets.clone(), work_area: self.work_area.clone() }
    }

    pub fn prompts(&self) -> &PromptsSpec {
        self.prompts.as_ref().unwrap_or(&DEFAULT_PROMPTS)
    }

    /// Whether both make the same windows of the same frames.
    pub fn grounds_as(&self, other: &Self) -> bool {
        let classes = |spec: &Self| -> IndexMap<String, Class> {
            spec.classes.iter().map(|(name, class)| (name.clone(), class.as_perceived())).collect()
        };
        TickSpec { handoff_ticks: other.tick.handoff_ticks, ..self.tick } == other.tick
            && (self.frame, &self.detector, classes(self)) == (other.frame, &other.detector, classes(other))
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
    /// What the bench must measure for `evidence` to be used.
    pub needs: Option<Need>,
    /// The evidence for a bench that does not. The first whose need is met is used.
    #[serde(default)]
    pub fallbacks: Vec<Fallback>,
    /// The verbs that it says. Its object slots, in order, take a verb's thing and its target.
    #[serde(default)]
    pub verbs: Vec<String>,
    /// Whether it is the library's, and not the pack's own.
    #[serde(skip)]
    pub is_inherited: bool,
    /// Whether to watch for it in a demonstration.
    #[serde(default)]
    pub demonstrated: bool,
    #[serde(default)]
    pub budget: Budget,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    /// The gripper's width, or a hand class.
    Grasps,
    /// A hand class, or the joints with a calibrated camera.
    Hand,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fallback {
    pub needs: Option<Need>,
    #[serde(with = "serde_yaml::with::singleton_map_recursive")]
    pub evidence: Vec<Predicate>,
}

/// How a verb is said, what it needs of the hand, and how it leaves it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verb {
    pub wordings: Vec<Wording>,
    pub target: Option<TargetKind>,
    /// With none, the hand may be either, and stays as it is.
    pub before: Option<Hand>,
    pub after: Option<Hand>,
    /// Verbs whose sentences of the pack's own are better for this one than the library's.
    #[serde(default)]
    pub like: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    /// A particle, such as the "up" of "pick up", may also follow the thing.
    pub verbs: Vec<String>,
    /// What leads to its target. For a verb with none, these end the clause, as "to the left" does.
    #[serde(default)]
    pub links: Vec<String>,
    /// Whether a link leads to the bench itself, as in "on the table".
    #[serde(default)]
    pub on_bench: bool,
    /// Whether the target comes first, as in "cover the ball with the cup".
    #[serde(default)]
    pub target_first: bool,
    /// If there are any, the thing must be one of these.
    #[serde(default)]
    pub nouns: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    Thing,
    /// Where a thing was.
    Former,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hand {
    Empty,
    /// It holds the verb's thing.
    Full,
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
    /// Where something was.
    Place,
    /// A place with room for the step's thing, which the harness chooses.
    FreeSpot,
    /// The user's own words.
    AnyWords,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a slot's type is count, times, ordinal, place, a class, a group, or a list of words")]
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
    /// The plan in plain words, with the instruction's slots.
    pub means: Option<Template>,
    /// With `means`: the sentences to say its verbs with, where the pack has several for one.
    #[serde(default)]
    pub sentences: Vec<String>,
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

/// The limits are the GAMMA paper's.
static DEFAULT_PROMPTS: LazyLock<PromptsSpec> = LazyLock::new(|| {
    let files = |role: AgentRole, max_tokens| PromptSpec {
        system: format!("prompts/{role}_system.jinja"),
        user: format!("prompts/{role}_user.jinja"),
        max_tokens,
    };
    PromptsSpec { writer: files(AgentRole::Writer, 280), reasoner: files(AgentRole::Reasoner, 48) }
});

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
    /// The best evidence for a bench that `has` these measures.
    pub fn evidence_with(&self, has: impl Fn(Need) -> bool) -> &[Predicate] {
        if self.needs.is_none_or(&has) {
            return &self.evidence;
        }
        let fallback = self.fallbacks.iter().find(|fallback| fallback.needs.is_none_or(&has));
        fallback.map_or(&self.evidence, |fallback| &fallback.evidence)
    }

    /// Its `words`, or else its `text`.
    pub fn in_words(&self) -> &Template {
        self.words.as_ref().unwrap_or(&self.text)
    }
}
