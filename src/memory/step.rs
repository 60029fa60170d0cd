//! Steps: a pack's sentences with their slots filled.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{geometry::Pixel, stamp::Stamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub track: u32,
    #[serde(rename = "class_name")]
    pub class: String,
    pub point: Pixel,
}

impl Object {
    /// The track of an object that an agent gave by class and point alone.
    pub const UNBOUND: u32 = 0;
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.class, self.point)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Object(Object),
    Number(u32),
    Word(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ArgumentFields", into = "ArgumentFields")]
pub struct Argument {
    pub slot: String,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub sentence: String,
    pub arguments: Vec<Argument>,
}

impl Step {
    pub fn value(&self, slot: &str) -> Option<&Value> {
        self.arguments.iter().find(|argument| argument.slot == slot).map(|argument| &argument.value)
    }

    pub fn object(&self, slot: &str) -> Option<&Object> {
        match self.value(slot)? {
            Value::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = (&str, &Object)> {
        self.arguments.iter().filter_map(|argument| Some((argument.slot.as_str(), self.object(&argument.slot)?)))
    }

    /// Whether this says what `full` says, points aside. It may leave out slots, as "put it down" names no object.
    pub fn reads_as(&self, full: &Self) -> bool {
        self.sentence == full.sentence
            && self.arguments.iter().all(|argument| match (&argument.value, full.value(&argument.slot)) {
                (Value::Object(ours), Some(Value::Object(theirs))) => ours.class == theirs.class,
                (ours, theirs) => Some(ours) == theirs,
            })
    }

    /// Whether both do the same to the same objects, wherever those are.
    pub fn is_same_action(&self, other: &Self) -> bool {
        let tracks = |step: &Self| step.objects().map(|(_, object)| object.track).collect::<Vec<_>>();
        self.reads_as(other) && tracks(self) == tracks(other)
    }

    /// How far the worst of this step's points is from its counterpart in `full`.
    pub fn offset_from(&self, full: &Self) -> f32 {
        let offsets = self.objects().filter_map(|(slot, ours)| Some(ours.point.distance(full.object(slot)?.point)));
        offsets.fold(0.0, f32::max)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subgoal {
    pub plan_step: u32,
    /// `None` once the whole plan is completed.
    pub step: Option<Step>,
    pub text: String,
}

/// A change of subgoal that falls before the next tick. It rests on a prediction, and not on evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    pub subgoal: Subgoal,
    pub start: Stamp,
}

/// ROS messages have no unions.
#[derive(Serialize, Deserialize)]
struct ArgumentFields {
    slot: String,
    object: Option<Object>,
    number: Option<u32>,
    word: Option<String>,
}

impl From<Argument> for ArgumentFields {
    fn from(Argument { slot, value }: Argument) -> Self {
        let empty = Self { slot, object: None, number: None, word: None };
        match value {
            Value::Object(object) => Self { object: Some(object), ..empty },
            Value::Number(number) => Self { number: Some(number), ..empty },
            Value::Word(word) => Self { word: Some(word), ..empty },
        }
    }
}

impl TryFrom<ArgumentFields> for Argument {
    type Error = String;

    fn try_from(ArgumentFields { slot, object, number, word }: ArgumentFields) -> Result<Self, String> {
        let value = match (object, number, word) {
            (Some(object), None, None) => Value::Object(object),
            (None, Some(number), None) => Value::Number(number),
            (None, None, Some(word)) => Value::Word(word),
            _ => return Err(format!("the argument for `{slot}` must hold exactly one of object, number and word")),
        };
        Ok(Self { slot, value })
    }
}
