//! `moved`: the object has left its place. With `toward`, it has also come to rest to the `left` or `right` of that, or
//! `above` or `below` it, in the picture, and `at_most` so many of its sizes away.

use gamma_world::{
    geometry::Point,
    side::Side,
    stamp::Stamp,
    window::{Presence, Trip},
};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
};

/// The cosine of the widest angle between a trip and the side that it goes toward.
const TOWARD: f32 = 0.5;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Moved {
    object: String,
    /// The side of the picture on which it must come to rest. With none, it need only set off.
    toward: Option<Side>,
    /// With `toward`: the furthest that it may go, in its sizes.
    at_most: Option<f32>,
}

impl Check for Moved {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        match self.at_most {
            Some(_) if self.toward.is_none() => Err("`at_most` needs a `toward`".into()),
            Some(sizes) if !(1.0..=100.0).contains(&sizes) => Err(format!("`at_most` of {sizes} is outside 1 to 100")),
            _ => Ok(()),
        }
    }

    /// It holds from the trip's start, so that the rest that follows is left for the next step.
    fn check(&self, context: &Context) -> Finding {
        let track = context.track(&self.object)?;
        let mut new = track.trips.iter().filter(|trip| trip.ended.is_none_or(|it| it > context.since + Stamp::INSTANT));
        let has_moved = new.clone().next().is_some();
        match new.find(|trip| self.goes_the_right_way(trip, track.size)) {
            Some(trip) => {
                let began = trip.began.max(context.since + Stamp::INSTANT);
                Ok((began, format!("the {} has left its place", track.class)))
            }
            None if has_moved => Err(Unmet::False(format!("the {} has not come to rest on that side", track.class))),
            None if track.presence == Presence::Occluded => {
                Err(Unmet::Unknown(format!("the {} is occluded", track.at_rest())))
            }
            None => Err(Unmet::False(format!("the {} has not moved", track.at_rest()))),
        }
    }
}

impl Moved {
    fn goes_the_right_way(&self, trip: &Trip, size: f32) -> bool {
        let way = Point::from(trip.to) - trip.from.into();
        if self.at_most.is_some_and(|sizes| way.length() > sizes * size) {
            return false;
        }
        self.toward.is_none_or(|side| trip.ended.is_some() && way.dot(side.direction()) > TOWARD * way.length())
    }
}
