//! Directions in the picture.

use serde::Deserialize;

use crate::geometry::Point;

/// A quarter of the picture around an object.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Left,
    Right,
    Above,
    Below,
}

impl Side {
    pub fn of(offset: Point) -> Self {
        if offset.col.abs() > offset.row.abs() {
            if offset.col < 0.0 { Self::Left } else { Self::Right }
        } else if offset.row < 0.0 {
            Self::Above
        } else {
            Self::Below
        }
    }

    pub fn direction(self) -> Point {
        match self {
            Self::Left => Point { row: 0.0, col: -1.0 },
            Self::Right => Point { row: 0.0, col: 1.0 },
            Self::Above => Point { row: -1.0, col: 0.0 },
            Self::Below => Point { row: 1.0, col: 0.0 },
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Left => "left of",
            Self::Right => "right of",
            Self::Above => "above",
            Self::Below => "below",
        }
    }
}
