//! How the hand stands, coarsely enough to be said in words.

use std::fmt;

use gamma_arm::{
    primitive::Effect,
    space::{self, Rotation, Vector},
};
use serde::{Deserialize, Serialize};

/// Along the axes of the robot's base: forward is x, left is y, and up is z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Down,
    Left,
    Right,
    Forward,
    Back,
    Up,
}

impl Direction {
    pub const ALL: [Self; 6] = [Self::Down, Self::Left, Self::Right, Self::Forward, Self::Back, Self::Up];

    pub fn vector(self) -> Vector {
        match self {
            Self::Down => -Vector::z(),
            Self::Left => Vector::y(),
            Self::Right => -Vector::y(),
            Self::Forward => Vector::x(),
            Self::Back => -Vector::x(),
            Self::Up => Vector::z(),
        }
    }

    fn nearest(to: Vector, among: impl Iterator<Item = Self>) -> Self {
        among.max_by(|a, b| a.vector().dot(&to).total_cmp(&b.vector().dot(&to))).unwrap_or(Self::Down)
    }

    pub fn is_across(self, other: Self) -> bool {
        self.vector().dot(&other.vector()) == 0.0
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attitude {
    /// The hand's z axis, along which it approaches.
    pub pointing: Direction,
    /// Its x axis. The fingers open across both.
    pub facing: Direction,
}

impl Attitude {
    pub fn nearest(to: Rotation) -> Self {
        let pointing = Direction::nearest(to * Vector::z(), Direction::ALL.into_iter());
        let across = Direction::ALL.into_iter().filter(|it| it.is_across(pointing));
        Self { pointing, facing: Direction::nearest(to * Vector::x(), across) }
    }

    pub fn rotation(self) -> Rotation {
        let (x, z) = (self.facing.vector(), self.pointing.vector());
        Rotation::from_basis_unchecked(&[x, z.cross(&x), z])
    }

    pub fn check(self) -> Result<(), String> {
        self.pointing.is_across(self.facing).then_some(()).ok_or_else(|| format!("no hand can be {self}"))
    }
}

impl fmt::Display for Attitude {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pointing {} and facing {}", self.pointing, self.facing)
    }
}

/// What one skill leaves to the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Posture {
    pub attitude: Attitude,
    /// In metres, of the point between the fingers.
    pub height: f64,
    /// In metres.
    pub width: f64,
}

impl Posture {
    pub fn of(effect: &Effect) -> Self {
        Self {
            attitude: Attitude::nearest(space::isometry(effect.hand).rotation),
            height: to_centimetres(effect.hand.position.z),
            width: to_centimetres(effect.gripper_width),
        }
    }
}

/// Adding zero turns -0 into 0.
pub(crate) fn to_centimetres(metres: f64) -> f64 {
    (metres * 100.0).round() / 100.0 + 0.0
}

pub(crate) fn cm(metres: f64) -> String {
    format!("{} cm", (metres * 1000.0).round() / 10.0)
}
