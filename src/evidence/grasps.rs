//! Finding a step's grasps, for `grasped` and `lifted`.

use gamma_world::window::{Grasp, Presence, Track};

use crate::{context::Context, evidence::Unmet};

/// In the mean side of an object's box: a climb up the picture that shows a lift. One that does even if the hand is
/// behind the object, as it is in a push away from the camera, is `PUSHED_CLIMB` times as high.
const LIFT_CLIMB: f32 = 0.5;
const PUSHED_CLIMB: f32 = 3.0;
/// In its sizes: a way that shows a carry, to a camera that looks straight down. Closing fingers shift it by up to 0.4.
const CARRY_TRAVEL: f32 = 0.8;

/// Whether the picture shows the object off its support, and what was measured.
pub fn shows_a_lift(grasp: &Grasp, track: &Track) -> (bool, String) {
    let least_climb = LIFT_CLIMB * track.rest_bounds().mean_side();
    let least_travel = CARRY_TRAVEL * track.size;
    let Grasp { climb, travel, .. } = *grasp;
    let name = &track.class;
    if grasp.is_a_push && travel >= least_climb && climb < PUSHED_CLIMB * least_climb {
        return (false, format!("the {name} has gone {travel:.0} px with the hand behind it, as in a push"));
    }
    let detail = format!(
        "the {name} has gone {travel:.0} px in the hand, {climb:.0} of them up; needs {least_travel:.0}, or \
         {least_climb:.0} up"
    );
    // Between straight up and straight across, each counts for its share.
    let across = (travel.powi(2) - climb.powi(2)).max(0.0).sqrt();
    ((climb / least_climb).hypot(across / least_travel) >= 1.0, detail)
}

/// This step's grasps of `track`, newest first. With a radius, those of look-alikes that stood that near count too.
pub fn new_grasps_of<'a>(
    context: &'a Context,
    track: &'a Track,
    radius: Option<f32>,
) -> impl Iterator<Item = &'a Grasp> {
    let is_near = move |other: &Track| {
        other.class == track.class && radius.is_some_and(|radius| other.rest.distance(track.rest) <= radius)
    };
    let counts = move |id| id == track.id || context.window.track(id).is_some_and(is_near);
    let grasps = context.window.grasps.iter().rev().filter(move |grasp| grasp.track.is_some_and(counts));
    grasps.filter(|grasp| grasp.began > context.since && !grasp.slipped)
}

pub fn why_not_grasped(context: &Context, track: &Track) -> Unmet {
    let is_of_another = |grasp: &&Grasp| !grasp.slipped && grasp.began > context.since && grasp.track != Some(track.id);
    let Some(grasp) = context.window.grasps.last().filter(is_of_another) else {
        if track.presence == Presence::Occluded && context.window.robot.is_empty() {
            return Unmet::Unknown(format!("the {} is occluded", track.at_rest()));
        }
        if track.trips.last().is_some_and(|trip| trip.began > context.since) && context.window.robot.is_empty() {
            return context.by_the_hand(format!("the {} has moved, but not with a hand", track.at_rest()));
        }
        return Unmet::False(format!("the {} has not been grasped", track.at_rest()));
    };
    match grasp.track.and_then(|id| context.window.track(id)) {
        Some(other) => Unmet::False(format!("the hand took the {}, not the {}", other.at_rest(), track.at_rest())),
        None => Unmet::Unknown(format!(
            "the fingers closed on something, and the picture does not show that it is the {}",
            track.class
        )),
    }
}
