//! Steps: a pack's sentences with their slots filled.

use gamma_world::{geometry::Pixel, object::Object, stamp::Stamp};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Object(Object),
    Spot(Spot),
    Number(u32),
    Word(String),
}

/// A place on the bench. It stays put when what stood there moves.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    /// Of what stood there, or is to stand there.
    pub class: String,
    pub point: Pixel,
}

impl Spot {
    /// Records and messages have a spot as an object with this track.
    pub const TRACK: u32 = u32::MAX;

    pub fn of(object: &Object) -> Self {
        Self { class: object.class.clone(), point: object.point }
    }

    pub fn as_recorded(&self) -> Object {
        Object { track: Self::TRACK, class: self.class.clone(), point: self.point }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub slot: String,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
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

    pub fn spot(&self, slot: &str) -> Option<&Spot> {
        match self.value(slot)? {
            Value::Spot(spot) => Some(spot),
            _ => None,
        }
    }

    /// The point of the object or the spot in a slot.
    pub fn point(&self, slot: &str) -> Option<Pixel> {
        self.object(slot).map(|object| object.point).or(self.spot(slot).map(|spot| spot.point))
    }

    pub fn objects(&self) -> impl Iterator<Item = (&str, &Object)> {
        self.arguments.iter().filter_map(|argument| Some((argument.slot.as_str(), self.object(&argument.slot)?)))
    }

    pub fn cites(&self, object: &Object) -> bool {
        self.objects().any(|(_, cited)| cited.is(object))
    }

    /// The same step, with another value in one slot.
    pub fn with(&self, other: &Argument) -> Self {
        let choose = |own: &Argument| if own.slot == other.slot { other.clone() } else { own.clone() };
        Self { sentence: self.sentence.clone(), arguments: self.arguments.iter().map(choose).collect() }
    }

    /// Whether this says what `full` says, points aside. It may leave out slots, as "put it down" names no object.
    pub fn reads_as(&self, full: &Self) -> bool {
        self.sentence == full.sentence
            && self.arguments.iter().all(|argument| match (&argument.value, full.value(&argument.slot)) {
                (Value::Object(ours), Some(Value::Object(theirs))) => ours.class == theirs.class,
                (Value::Spot(_), Some(Value::Spot(_))) => true,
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
        let offsets =
            self.arguments.iter().filter_map(|it| Some(self.point(&it.slot)?.distance(full.point(&it.slot)?)));
        offsets.fold(0.0, f32::max)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subgoal {
    pub plan_step: u32,
    /// `None` once the whole plan is completed.
    pub step: Option<Step>,
    pub text: String,
}

/// A change of subgoal that falls before the next tick. It rests on a prediction, and not on evidence.
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    pub subgoal: Subgoal,
    pub start: Stamp,
}
