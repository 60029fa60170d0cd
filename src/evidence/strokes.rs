//! Telling an opening from a closing in the picture, for `opened` and `closed`.

use gamma_world::{
    geometry::Point,
    window::{Presence, Track, Trip},
};

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
};

/// The cosine of the widest angle between a stroke and the way in which its thing opens.
const ALONG: f32 = 0.5;
/// In the mean side of its box, as a drawer's front is wide and flat: a shorter way is no stroke.
const SHORTEST: f32 = 0.5;
/// A thing is shut again once it has come back by this share of the way by which it was opened.
const BACK_SHARE: f32 = 0.7;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Open,
    Shut,
}

/// Holds once the thing has gone that way during this step, and stands still.
pub fn stroke(context: &Context, thing: &Track, wanted: Way) -> Finding {
    let name = &thing.class;
    let (earlier, new) = thing.trips.split_at(thing.trips.partition_point(|trip| trip.began <= context.since));
    let Some((first, last)) = new.first().zip(new.last()) else {
        let detail = format!("the {name} has not been seen to move");
        return Err(if thing.presence == Presence::Seen { Unmet::False(detail) } else { Unmet::Unknown(detail) });
    };
    let ended = last.ended.ok_or_else(|| Unmet::False(format!("the {name} has not come to rest")))?;
    let shift = Point::from(last.to) - first.from.into();
    let detail = format!("the {name} has gone {:.0} px", shift.length());
    if shift.length() < SHORTEST * thing.rest_bounds().mean_side() {
        return Err(Unmet::False(format!("{detail}, and is where it was")));
    }
    let stated = context.classes.classes.get(name).and_then(|class| class.opens).map(|side| side.direction());
    // With no stated way, it is taken to have been shut at first.
    let opening = earlier.first().map(way_of);
    let Some(outward) = stated.or(opening) else {
        return match wanted {
            Way::Open => Ok((ended, detail)),
            Way::Shut => Err(Unmet::Unknown(format!("{detail}, and its class does not say which way it `opens`"))),
        };
    };
    let along = shift.dot(outward) / outward.length().max(f32::EPSILON);
    let went = if along > 0.0 { Way::Open } else { Way::Shut };
    if went != wanted || along.abs() < ALONG * shift.length() {
        return Err(Unmet::False(format!("{detail}, but another way")));
    }
    let opened_by = earlier.first().map(|trip| trip.from.distance(first.from)).unwrap_or_default();
    if wanted == Way::Shut && -along < BACK_SHARE * opened_by {
        return Err(Unmet::False(format!("{detail} of the {opened_by:.0} by which it was opened")));
    }
    Ok((ended, detail))
}

fn way_of(trip: &Trip) -> Point {
    Point::from(trip.to) - trip.from.into()
}
