//! `rounded`: the hand has gone round the target toward that side of the picture, `clockwise` or `counterclockwise`.
//! Needs a `hand` class.

use gamma_world::{geometry::Point, side::Side, stamp::Stamp, window::View};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::Finding,
    properties::{Check, Grip, Reference, Timing, validate_radius},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rounded {
    target: String,
    toward: Side,
    sense: Turn,
    radius: Option<f32>,
}

impl Check for Rounded {
    const TIMING: Timing = Timing::Momentary;
    const DISPLACES: bool = false;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.target)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        validate_radius(self.radius)
    }

    fn check(&self, context: &Context) -> Finding {
        let target = context.track(&self.target)?;
        let ahead = self.toward.direction();
        let radius = self.radius.unwrap_or(2.0 * target.size);
        let offset =
            |view: &View| Some((view.stamp, context.hand_near(view, target.rest.into())?.centre - target.rest.into()));
        let path: Vec<(Stamp, Point)> = context.views().filter_map(offset).collect();
        let rounded_at = path.windows(2).find_map(|pair| {
            let [(_, from), (stamp, to)] = [pair[0], pair[1]];
            let comes_past = from.dot(ahead) < 0.0 && to.dot(ahead) >= 0.0;
            let goes_round = comes_past && to.length() <= radius && Turn::between(from, to) == self.sense;
            (goes_round && stamp > context.since).then_some(stamp)
        });
        let how =
            format!("{} round the {}, to {} it in the picture", self.sense.word(), target.class, self.toward.words());
        match rounded_at {
            Some(stamp) => Ok((stamp, format!("the hand went {how}"))),
            None => Err(context.by_the_hand(format!("the hand has not gone {how}"))),
        }
    }
}

/// As the picture shows it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Turn {
    Clockwise,
    Counterclockwise,
}

impl Turn {
    /// Both are offsets from the centre of the turn. Rows count downwards.
    fn between(from: Point, to: Point) -> Self {
        if from.col * to.row > from.row * to.col { Self::Clockwise } else { Self::Counterclockwise }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Clockwise => "clockwise",
            Self::Counterclockwise => "counterclockwise",
        }
    }
}
