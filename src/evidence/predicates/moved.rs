//! `moved`: an object has left its place.

use gamma_world::{
    geometry::Point,
    stamp::Stamp,
    window::{Presence, Trip},
};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Timing},
    side::Side,
};

/// The cosine of the widest angle between a trip and the side that it goes toward.
const TOWARD: f32 = 0.5;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Moved {
    object: String,
    /// The side of the picture on which it must come to rest. With none, it need only set off.
    toward: Option<Side>,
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
        Ok(())
    }

    /// It holds from the trip's start, so that the rest that follows is left for the next step.
    fn check(&self, context: &Context) -> Finding {
        let track = context.track(&self.object)?;
        let mut new = track.trips.iter().filter(|trip| trip.ended.is_none_or(|it| it > context.since + Stamp::INSTANT));
        let has_moved = new.clone().next().is_some();
        match new.find(|trip| self.goes_the_right_way(trip)) {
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
    fn goes_the_right_way(&self, trip: &Trip) -> bool {
        let way = Point::from(trip.to) - trip.from.into();
        self.toward.is_none_or(|side| trip.ended.is_some() && way.dot(side.direction()) > TOWARD * way.length())
    }
}
