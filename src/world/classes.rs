//! The kinds of things in a scene. This table is all that perception and evidence know of a pack.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{
    detector::DetectorKind,
    geometry::{Point, Polygon},
    side::Side,
};

#[derive(Clone, Debug, Default)]
pub struct ClassTable {
    pub classes: IndexMap<String, Class>,
    /// Names for several classes at once. Unlike groups, sets may overlap, and their members need not look alike.
    pub sets: IndexMap<String, Vec<String>>,
    /// Nothing that is first seen outside this outline is tracked.
    pub work_area: Option<Polygon>,
}

impl ClassTable {
    pub fn role(&self, class: &str) -> Option<Role> {
        self.classes.get(class).map(|class| class.role)
    }

    /// The classes that the name of a class, a group or a set stands for.
    pub fn members<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let set = self.sets.get(name).map_or(&[][..], Vec::as_slice);
        self.classes
            .iter()
            .filter(move |(class, spec)| *class == name || spec.group.as_deref() == Some(name) || set.contains(class))
            .map(|(class, _)| class.as_str())
    }

    pub fn is_a(&self, class: &str, name: &str) -> bool {
        self.members(name).any(|member| member == class)
    }

    /// With no work area, the whole frame is one.
    pub fn is_in_work_area(&self, point: Point) -> bool {
        self.work_area.as_ref().is_none_or(|area| area.contains(point))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Class {
    /// `object` (the default: can be picked up and hidden), `cover` (can be picked up, and hides), `fixture` (never
    /// picked up), `mark` (shows on something for a while, as a light does), `hand` (the point between the fingers) or
    /// `arm` (only gets in the way).
    pub role: Role,
    /// A name for classes that look alike, so that a detector may take one for another.
    pub group: Option<String>,
    /// What else an instruction may call it.
    pub names: Vec<String>,
    /// For what must be opened before something goes in: the class that the hand takes, if that is not itself.
    pub handle: Option<String>,
    /// For the same: the fixture that shows while it is open, if that is not itself.
    pub inside: Option<String>,
    /// For a drawer or a door: where it moves in the picture as it opens, `left`, `right`, `above` or `below`. Default:
    /// as its first stroke.
    pub opens: Option<Side>,
    /// How many there are, from 1 to 100. No more are tracked, and once all are, a newcomer is taken for one that has
    /// gone.
    pub count: Option<usize>,
    /// For a fixture: whether the bank gets a line, once in a step, when it is in plain view and all of one colour.
    pub reports_empty: bool,
    /// For a hand: whether it is a person's. What it carries in the execution has then only moved, and is no pick.
    pub person: bool,
    /// `compact`, `color` or `sam3`, which finds this class under any default but `topic`.
    pub detector: Option<DetectorKind>,
    /// For `sam3`: the words that it looks for, in up to 32 tokens.
    pub phrase: Option<String>,
    /// For `sam3`: whether the point and size come from the mask, and not the box. It needs a `phrase`.
    pub mask: bool,
    pub color: Option<ColorRange>,
}

impl Class {
    /// Whether `compact`'s weights must know it.
    pub fn is_for_compact(&self) -> bool {
        self.detector.is_none_or(|its| its == DetectorKind::Compact)
    }

    /// Whether it is a drawer or the like, which must be opened before a thing can be put in it.
    pub fn shuts(&self) -> bool {
        self.handle.is_some() || self.inside.is_some()
    }

    /// Itself, without what only instructions and evidence read.
    pub fn as_perceived(&self) -> Self {
        Self { names: vec![], handle: None, inside: None, opens: None, ..self.clone() }
    }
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
    /// For `color`: a range in degrees, which may wrap through 0.
    pub hue: [f32; 2],
    /// A range in per cent.
    pub saturation: [f32; 2],
    /// A range in per cent.
    pub value: [f32; 2],
    /// Smaller patches are noise. Default: 20.
    pub min_pixels: u32,
}

impl Default for ColorRange {
    fn default() -> Self {
        Self { hue: [0.0, 360.0], saturation: [0.0, 100.0], value: [0.0, 100.0], min_pixels: 20 }
    }
}
