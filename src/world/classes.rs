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
    pub role: Role,
    /// A name that slots can use for this class and others like it.
    pub group: Option<String>,
    /// What else an instruction may call it.
    pub names: Vec<String>,
    /// For a thing that opens: the class of its handle, if that is not itself.
    pub handle: Option<String>,
    /// For a thing that opens: the fixture that shows while it is open, if that is not itself.
    pub inside: Option<String>,
    /// The side of the picture toward which it moves as it is opened.
    pub opens: Option<Side>,
    /// How many of it there are. No more are tracked.
    pub count: Option<usize>,
    /// Whether the bank gets a line when this fixture is seen with nothing in it.
    pub reports_empty: bool,
    /// Whether this hand is a person's. What it carries in the execution is then not the robot's doing.
    pub person: bool,
    /// The detector that finds it, whichever finds the other classes.
    pub detector: Option<DetectorKind>,
    /// What to ask an open-vocabulary detector for.
    pub phrase: Option<String>,
    /// Whether that detector takes its point and size from its mask, not from its box.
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
