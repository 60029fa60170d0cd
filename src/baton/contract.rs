//! What a boundary between two subtasks needs: a state to enter by, and a form for the earlier one to end in.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::posture::{Attitude, Direction, Posture, cm};

/// In metres: how much lower, and how much narrower, a hand may be and still meet an entry. A posture is rounded.
const LOWER: f64 = 0.025;
const NARROWER: f64 = 0.015;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Entry {
    pub attitude: Option<Attitude>,
    /// The least height of the hand, and the least width of the fingers, in metres.
    pub height: Option<f64>,
    pub width: Option<f64>,
}

impl Entry {
    /// What `arrived` lacks of the posture that a skill has worked from.
    pub fn between(arrived: Posture, worked: Posture) -> Self {
        Self { attitude: Some(worked.attitude), height: Some(worked.height), width: Some(worked.width) }.unmet(arrived)
    }

    pub fn unmet(self, posture: Posture) -> Self {
        Self {
            attitude: self.attitude.filter(|attitude| *attitude != posture.attitude),
            height: self.height.filter(|height| posture.height < height - LOWER),
            width: self.width.filter(|width| posture.width < width - NARROWER),
        }
    }

    pub fn and(self, more: Self) -> Self {
        Self {
            attitude: more.attitude.or(self.attitude),
            height: more.height.or(self.height),
            width: more.width.or(self.width),
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn check(self) -> Result<(), String> {
        if !self.height.iter().chain(&self.width).all(|metres| metres.abs() <= 5.0) {
            return Err("an entry's `height` and `width` are in metres, and at most 5".into());
        }
        self.attitude.into_iter().try_for_each(Attitude::check)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.height.map(|height| format!("at least {} high", cm(height))),
            self.width.map(|width| format!("open by {}", cm(width))),
            self.attitude.map(|attitude| attitude.to_string()),
        ];
        write!(f, "the hand is {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// About where the hand points as the earlier subtask ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constraint {
    Avoid(Direction),
    Need(Direction),
}

impl Constraint {
    pub fn allows(self, form: Option<Direction>) -> bool {
        match self {
            Self::Avoid(direction) => form != Some(direction),
            Self::Need(direction) => form == Some(direction),
        }
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Avoid(direction) => write!(f, "must not end with the hand pointing {direction}"),
            Self::Need(direction) => write!(f, "must end with the hand pointing {direction}"),
        }
    }
}
