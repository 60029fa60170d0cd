//! Predicates about the way that the hand takes through the picture.

use serde::Deserialize;

use super::{Finding, Trial};
use crate::{geometry::Point, window::View};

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
    fn of(offset: Point) -> Self {
        match (offset.col.abs() > offset.row.abs(), offset.col < 0.0, offset.row < 0.0) {
            (true, true, _) => Self::Left,
            (true, false, _) => Self::Right,
            (false, _, true) => Self::Above,
            (false, _, false) => Self::Below,
        }
    }

    fn direction(self) -> Point {
        let (row, col) = match self {
            Self::Left => (0.0, -1.0),
            Self::Right => (0.0, 1.0),
            Self::Above => (-1.0, 0.0),
            Self::Below => (1.0, 0.0),
        };
        Point { row, col }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Left => "left of",
            Self::Right => "right of",
            Self::Above => "above",
            Self::Below => "below",
        }
    }
}

/// As the picture shows it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    Clockwise,
    Counterclockwise,
}

impl Trial<'_> {
    pub(super) fn beside(&self, slot: &str, side: Side, radius: Option<f32>) -> Finding {
        let target = self.track(slot)?;
        let radius = radius.unwrap_or(target.size);
        let is_beside = |view: &View| {
            let offset = view.hand(self.pack).map(|hand| hand.centre - target.rest.into());
            offset.is_some_and(|offset| offset.length() <= radius && Side::of(offset) == side)
        };
        let place = format!("{} the {} in the picture, within {radius:.0} px", side.words(), target.class);
        let stamp = self.onset(is_beside).ok_or_else(|| format!("the hand has not come {place}"))?;
        Ok((stamp, format!("the hand came {place}")))
    }

    pub(super) fn rounded(&self, slot: &str, toward: Side, turn: Turn, radius: Option<f32>) -> Finding {
        let target = self.track(slot)?;
        let (ahead, radius) = (toward.direction(), radius.unwrap_or(2.0 * target.size));
        let offset = |view: &View| Some((view.stamp, view.hand(self.pack)?.centre - target.rest.into()));
        let way: Vec<_> = self.window.views.iter().filter_map(offset).collect();
        let goes_round = |from: Point, to: Point| {
            // Rows count downwards.
            let is_clockwise = from.col * to.row > from.row * to.col;
            let comes_past = from.dot(ahead) < 0.0 && to.dot(ahead) >= 0.0;
            comes_past && to.length() <= radius && is_clockwise == (turn == Turn::Clockwise)
        };
        let step = way.windows(2).find(|step| step[1].0 > self.since && goes_round(step[0].1, step[1].1));
        let sense = if turn == Turn::Clockwise { "clockwise" } else { "counterclockwise" };
        let how = format!("{sense} round the {}, to {} it in the picture", target.class, toward.words());
        step.map(|step| (step[1].0, format!("the hand went {how}"))).ok_or(format!("the hand has not gone {how}"))
    }
}
