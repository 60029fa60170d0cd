//! What the predicates about a thing's place share: that it has been set down there, and that it is still there.

use gamma_bank::step::Spot;
use gamma_world::{
    classes::{ClassTable, Role},
    geometry::Bounds,
    window::{Presence, Track, Window},
};

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    footing::bears,
    properties::Standing,
};

/// In the object's sizes: how near to a remembered place it must rest.
const SAME_PLACE: f32 = 0.8;
/// In its sizes: how much further off it must be for a completed step to count as undone.
pub const SLACK: f32 = 0.3;
/// What goes out of sight later than this after its step has been seen in its place.
const SEEN_THERE_SECONDS: f64 = 1.0;

/// Whether an object with this box would be in its place, give or take some pixels, and what was measured.
pub type Fit = Result<String, String>;

/// The things on or in which `object` would rest if it had this box.
pub fn supports_of<'a>(
    classes: &'a ClassTable,
    window: &'a Window,
    object: &'a Track,
    bounds: Bounds,
) -> impl Iterator<Item = &'a Track> {
    let may_bear = move |it: &&Track| {
        // Of two things that can be carried, the one that came later is on top. If neither has moved, the smaller is.
        let is_underneath = match (it.trips.is_empty(), object.trips.is_empty()) {
            (true, true) => it.rest_bounds().area() > bounds.area() || it.rest_bounds().top() > bounds.centre.row,
            _ => it.rested_at < object.rested_at,
        };
        let stands = matches!(it.presence, Presence::Seen | Presence::Occluded) && !it.moving;
        it.id != object.id && stands && (classes.role(&it.class) == Some(Role::Fixture) || is_underneath)
    };
    window.tracks.iter().filter(may_bear).filter(move |it| bears(it.rest_bounds(), bounds))
}

/// Holds once the object has been carried or let go during this step, and now rests where it `fits`.
pub fn arrival(context: &Context, object: &Track, fits: impl Fn(Bounds, f32) -> Fit) -> Finding {
    let name = &object.class;
    if object.presence == Presence::Gone || object.moving && object.presence != Presence::Seen {
        return Err(Unmet::Unknown(format!("the {name} has gone out of sight on its way")));
    }
    if context.window.is_held(object) {
        return Err(Unmet::False(format!("the {name} is still in the hand")));
    }
    if object.moving {
        return Err(Unmet::False(format!("the {name} has not come to rest")));
    }
    let detail = fits(object.rest_bounds(), 0.0).map_err(Unmet::False)?;
    let stopped = object.trips.last().and_then(|trip| trip.ended);
    let grasp = context.window.grasps.iter().rfind(|grasp| grasp.track == Some(object.id) && !grasp.slipped);
    let let_go = grasp.and_then(|grasp| grasp.ended);
    // The fingers may hide it from its grasp to its release, and its track then says nothing of where it is.
    if let_go > stopped && object.presence != Presence::Seen {
        return Err(Unmet::Unknown(format!("the {name} has not been seen since it was let go")));
    }
    context.fresh(stopped.max(let_go).unwrap_or_default(), detail)
}

/// Whether the object in a slot still rests where it `fits`. Only what is seen undoes that.
pub fn standing(context: &Context, slot: &str, fits: impl Fn(&Track, Bounds, f32) -> Fit) -> Standing {
    let Ok(object) = context.track(slot) else { return Standing::Stands };
    let fit = fits(object, object.rest_bounds().at(object.point.into()), SLACK * object.size);
    let was_seen_there = object.presence_since.seconds_since(context.since) > SEEN_THERE_SECONDS;
    match (object.presence, fit) {
        (Presence::Gone, _) => Standing::Undone(format!("the {} is gone from its place", object.class)),
        (Presence::Seen, Err(_)) if object.moving || object.rests_away_from(object.point) => Standing::Unsettled,
        (Presence::Seen, _) if context.has_just_lost(object) => Standing::Unsettled,
        (Presence::Seen, Err(detail)) => Standing::Undone(detail),
        (Presence::Seen, Ok(_)) if object.moving => Standing::Settling,
        (Presence::Occluded, Err(_)) if object.moving => {
            Standing::Undone(format!("the {} has left its place, and gone out of sight", object.class))
        }
        (Presence::Occluded, _) if was_seen_there && !context.has_something_in_front(object) => Standing::Hidden,
        _ => Standing::Stands,
    }
}

/// As [`arrival`], at a remembered place.
pub fn arrival_at(context: &Context, object: &Track, spot: &Spot, radius: Option<f32>) -> Finding {
    arrival(context, object, |bounds, slack| fit_at(object, bounds, spot, radius, slack))
}

/// As [`standing`], at a remembered place. Its point is one of the picture as it was then.
pub fn standing_at(context: &Context, slot: &str, spot: &Spot, radius: Option<f32>) -> Standing {
    let has_the_camera_moved = context.window.camera.moved_at > Some(context.since);
    standing(context, slot, |object, bounds, slack| {
        if !has_the_camera_moved {
            return fit_at(object, bounds, spot, radius, slack);
        }
        // A trip's points follow the camera, so the first since the step began where the object was put.
        let first_trip = object.trips.iter().find(|trip| trip.began > context.since);
        let put_at = Spot { point: first_trip.map_or(object.rest, |trip| trip.from), ..spot.clone() };
        fit_at(object, bounds, &put_at, radius, slack)
    })
}

fn fit_at(object: &Track, bounds: Bounds, spot: &Spot, radius: Option<f32>, slack: f32) -> Fit {
    let distance = bounds.centre.distance(spot.point.into());
    let radius = radius.unwrap_or(SAME_PLACE * object.size);
    let detail = format!("the {} rests {distance:.0} px from {}", object.class, spot.point);
    if distance <= radius + slack { Ok(detail) } else { Err(format!("{detail}; needs {radius:.0}")) }
}
