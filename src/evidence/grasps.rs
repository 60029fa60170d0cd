//! Finding a step's grasps, for `grasped` and `lifted`.

use gamma_world::window::{Grasp, Track};

use crate::context::Context;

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

pub fn why_not_grasped(context: &Context, track: &Track) -> String {
    let is_of_another = |grasp: &&Grasp| !grasp.slipped && grasp.began > context.since && grasp.track != Some(track.id);
    let Some(grasp) = context.window.grasps.last().filter(is_of_another) else {
        return format!("the {} has not been grasped", track.at_rest());
    };
    match grasp.track.and_then(|id| context.window.track(id)) {
        Some(other) => format!("the hand took the {}, not the {}", other.at_rest(), track.at_rest()),
        None => format!("the fingers closed on something, but no hand was seen at the {}", track.class),
    }
}
