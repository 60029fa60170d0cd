//! `pack.yaml`, key for key. `docs/parameters.md` describes each.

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
    /// An outline in the frame, as 3 to 100 corners of `[row, col]`. An object is tracked only if it is first seen with
    /// its centre inside, and is then followed out of it too. A hand inside counts before one outside. Default: the
    /// whole frame.
    pub work_area: Option<Polygon>,
    pub classes: IndexMap<String, Class>,
    /// Names that slots and scripts can use for a list of classes. Unlike groups, they may overlap or be empty, and say
    /// nothing of looks.
    #[serde(default)]
    pub sets: IndexMap<String, Vec<String>>,
    /// Verbs to add to the library's, or to put in their place.
    #[serde(default)]
    pub verbs: IndexMap<String, Verb>,
    /// What the policy can be told, and the evidence that completes each. The library's are called `verb.NAME`.
    #[serde(default)]
    pub sentences: IndexMap<String, Sentence>,
    #[serde(default)]
    pub tasks: Vec<TaskSpec>,
    /// The subgoal once the plan is completed. Default: `all tasks completed`.
    #[serde(default = "all_tasks_completed")]
    pub finished: String,
    /// For the `writer` and the `reasoner`, if a model plays them. Default: those that `gamma pack new` writes.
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
    /// `color`, `compact`, `sam3` or `topic`, unless a flag or a parameter names another.
    pub default: DetectorKind,
    /// For `compact`: a file in the pack.
    pub weights: Option<String>,
    /// For all but `color`: the least score. Default: 0.35.
    #[serde(default = "default_min_score")]
    pub min_score: f32,
}

fn default_min_score() -> f32 {
    0.35
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sentence {
    /// What the policy is told. `{slot}` is a class, number or word, and `{slot.point}` an object's point.
    pub text: Template,
    /// The same for a policy that reads no points, with `{slot.words}`. Default: `text`, if that has no point.
    pub words: Option<Template>,
    /// Each slot's type: a class, a group, a set, `count` ("two"), `times` ("twice"), `ordinal` ("second"), a list of
    /// words, `place` (where something was), `free spot` (the harness chooses one) or `any words`.
    #[serde(default)]
    pub slots: IndexMap<String, SlotType>,
    /// Predicates that must all hold.
    #[serde(with = "serde_yaml::with::singleton_map_recursive")]
    pub evidence: Vec<Predicate>,
    /// What the bench must measure for `evidence` to be used: `grasps` (the gripper's width or a hand class) or `hand`
    /// (a hand class, or the joints and a calibrated camera).
    pub needs: Option<Need>,
    /// For a bench that does not. The first whose need is met is used.
    #[serde(default)]
    pub fallbacks: Vec<Fallback>,
    /// The verbs that it says. Its object slots, in order, take a verb's object and its target. It is used wherever
    /// their classes fit.
    #[serde(default)]
    pub verbs: Vec<String>,
    /// Whether it is the library's, and not the pack's own.
    #[serde(skip)]
    pub is_inherited: bool,
    /// Whether to watch for it in a demonstration. It may then have up to two slots, all objects.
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
    /// As the sentence's. Default: nothing.
    pub needs: Option<Need>,
    /// As the sentence's.
    #[serde(with = "serde_yaml::with::singleton_map_recursive")]
    pub evidence: Vec<Predicate>,
}

/// How a verb is said, what it needs of the hand, and how it leaves it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verb {
    pub wordings: Vec<Wording>,
    /// `thing`, or `former` for where an object was.
    pub target: Option<TargetKind>,
    /// Whether the hand must be `empty`, or `full` of the verb's object. The plan adds picks and puts for that.
    /// Default: either.
    pub before: Option<Hand>,
    /// How it leaves the hand. Default: as it was.
    pub after: Option<Hand>,
    /// Verbs whose sentences of the pack's own will do for this one too.
    #[serde(default)]
    pub like: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    /// How it is said, in lower case. A particle, such as the "up" of "pick up", may also follow the object.
    pub verbs: Vec<String>,
    /// The words that lead to its target. For a verb with none, they end the clause, as "to the left" does.
    #[serde(default)]
    pub links: Vec<String>,
    /// Whether a link leads to the bench itself, as in "on the table".
    #[serde(default)]
    pub on_bench: bool,
    /// Whether the target comes first, as in "cover the ball with the cup".
    #[serde(default)]
    pub target_first: bool,
    /// If there are any, the object must be one of these.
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
    /// The episode fails once the step or, counted apart, its holds have lasted this long. Default: 60, and 120 in the
    /// library.
    pub seconds: f64,
    /// How often the executor may fail at the step and, counted apart, how often its object may be missed or dropped.
    /// Default: 2, and 4 in the library.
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
    /// Patterns. Letter case, spacing, punctuation and "please" do not count, and "2" is as good as "two".
    pub instructions: Vec<Template>,
    /// Their slots' types, as in a sentence.
    #[serde(default)]
    pub slots: IndexMap<String, SlotType>,
    /// A fixed plan, as in `- take: {block: block, nth: 1}`. A slot is filled with a number, a word, a class, or one of
    /// the instruction's slots.
    pub steps: Option<Vec<IndexMap<String, IndexMap<String, Filler>>>>,
    /// The file of a Rhai plan.
    pub script: Option<String>,
    /// The plan in plain words, with the instruction's slots. One that the matched pattern lacks is left out.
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
    /// The Jinja file of the system turn.
    pub system: String,
    /// That of the user's turn.
    pub user: String,
    /// Of the answer, from 1 to 1024.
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
