//! `resting_on`: the object has come to rest out of the hand, with its foot on the target or, with a `radius`, that
//! near its centre. It must have been off the target, if only in the air. With `inside: true`, for a target with walls
//! such as a basket, what goes out of sight within its outline as a hand lets it go, or within 1.5 s of stopping there,
//! has fallen in. Without, that is unknown, and the corners of the target's box do not count, as a plate has none. At
//! the very edge of a target that has room for it, it is unknown too. It must stay there until a later step moves it.

mod standing;

use gamma_world::{
    geometry::{Bounds, Pixel},
    window::{Grasp, Presence, Track, Trip},
};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet, first_holding},
    footing::{bears, is_at_the_edge, is_at_the_rim, surely_bears},
    placement::arrival_at,
    properties::{Check, Grip, Reference, Timing, validate_radius},
};

/// In the object's widths: how much narrower than its outline a target's mouth is.
const RIM: f32 = 0.7;
/// In metres: a hand that has risen by this has taken the object off its support.
const OFF_SUPPORT: f32 = 0.01;
/// The same in the picture, in the mean side of its box.
const ARC: f32 = 0.4;
/// From a release until what has tumbled out of sight is known to be gone, at as few as 4 frames a second.
const SINKING_SECONDS: f64 = 2.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestingOn {
    object: String,
    target: String,
    radius: Option<f32>,
    /// Whether the target has walls, which may hide what is put in it.
    #[serde(default)]
    inside: bool,
}

impl Check for RestingOn {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object), Reference::ObjectSlot(&self.target)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::LetsGo
    }

    fn validate(&self) -> Result<(), String> {
        validate_radius(self.radius)
    }

    fn check(&self, context: &Context) -> Finding {
        let object = context.track(&self.object)?;
        if let Some(spot) = context.step.spot(&self.target) {
            return arrival_at(context, object, spot, self.radius);
        }
        let target = context.track(&self.target)?;
        let name = &object.class;
        if object.id == target.id {
            return Err(Unmet::False(format!("the {name} cannot rest on itself")));
        }
        if target.cover == Some(object.id) && !context.window.is_held(object) && !object.moving {
            let detail = format!("the {name} rests over the {}", target.class);
            return context.fresh(object.rested_at.max(target.presence_since), detail);
        }
        if let Some(unmet) = absence_of(target) {
            return Err(unmet);
        }
        // A place that the object has left says nothing of a target that has only come there since.
        let was_to_the_target =
            |trip: &&Trip| trip.ended >= Some(target.rested_at) || object.trips.last() == Some(trip);
        let new_trips = object.trips.iter().filter(|trip| trip.ended > Some(context.since)).filter(was_to_the_target);
        let arrival = first_holding(new_trips.map(|trip| self.arrival(context, object, target, trip)));
        match arrival {
            Some(Ok(arrived)) => Ok(arrived),
            _ if self.inside && has_sunk_into(context, object, target) => context.fresh(
                object.presence_since,
                format!("the {name} went out of sight into the {} as it was let go", target.class),
            ),
            _ if object.moving && object.presence != Presence::Seen => {
                Err(Unmet::Unknown(format!("the {name} has gone out of sight on its way")))
            }
            _ if context.window.is_held(object) => Err(Unmet::False(format!("the {name} is still in the hand"))),
            _ if object.moving => Err(Unmet::False(format!("the {name} has not come to rest"))),
            Some(unmet) => unmet,
            None => {
                let detail = self.support(object, object.rest, target, 0.0).map_err(Unmet::False)?;
                Err(Unmet::False(format!("{detail}, but since before this step")))
            }
        }
    }
}

impl RestingOn {
    /// A nudge on the target is no arrival: the object must have been off it, if only in the air.
    fn arrival(&self, context: &Context, object: &Track, target: &Track, trip: &Trip) -> Finding {
        let is_clearly_on =
            |point| !self.is_unclear(object, point, target) && self.support(object, point, target, 0.0).is_ok();
        // It may have been pushed further on since.
        if self.is_unclear(object, trip.to, target) && !is_clearly_on(object.rest) {
            return Err(Unmet::Unknown(format!(
                "the {} rests at the very edge of the {}; move it to the middle, or confirm that it is there",
                object.class, target.class
            )));
        }
        let detail = self.support(object, trip.to, target, 0.0).map_err(Unmet::False)?;
        let is_off = |point| self.support(object, point, target, 0.0).is_err();
        let mut grasps = context.window.grasps.iter().filter(|grasp| {
            grasp.track == Some(object.id) && grasp.ended >= Some(trip.began) && Some(grasp.began) <= trip.ended
        });
        // With no pose, only a way up and down again tells a lift from a slide.
        let has_come_down = |grasp: &Grasp| {
            let net_climb = (trip.from.row - trip.to.row) as f32;
            grasp.climb - net_climb.max(0.0) >= ARC * object.rest_bounds().mean_side()
        };
        let was_lifted = grasps.any(|grasp| grasp.rise.map_or(has_come_down(grasp), |rise| rise >= OFF_SUPPORT));
        match trip.ended {
            Some(ended) if is_off(trip.from) || is_off(trip.farthest) || was_lifted => Ok((ended, detail)),
            _ => Err(Unmet::False(format!("{detail}, but has not been off it since it was last there"))),
        }
    }

    /// Whether the picture would leave it open if the object is on the target, were it at `point`.
    fn is_unclear(&self, object: &Track, point: Pixel, target: &Track) -> bool {
        let (outline, bounds) = (target.rest_bounds(), object.rest_bounds().at(point.into()));
        match self.radius {
            Some(_) => false,
            None if self.inside => is_at_the_rim(outline, bounds, object.size),
            None => is_at_the_edge(outline, bounds),
        }
    }

    /// Whether the object would be on the target if it were at `point`, give or take `slack` pixels.
    fn support(&self, object: &Track, point: Pixel, target: &Track, slack: f32) -> Result<String, String> {
        let distance = point.distance(target.rest);
        let detail = format!("the {} rests {distance:.0} px from the {}", object.class, target.class);
        // A box does not show its target's shape. Walls keep an object in a corner, and nothing else does.
        let is_borne = if self.inside { bears } else { surely_bears };
        match self.radius {
            Some(radius) if distance > radius + slack => Err(format!("{detail}; needs {radius:.0}")),
            None if !is_borne(target.rest_bounds().grown(slack), object.rest_bounds().at(point.into())) => {
                Err(format!("{detail}, with its foot beside it"))
            }
            _ => Ok(detail),
        }
    }
}

/// Why nothing can be on the target where that last stood.
fn absence_of(target: &Track) -> Option<Unmet> {
    if target.presence == Presence::Gone {
        return Some(Unmet::False(format!("the {} is gone", target.class)));
    }
    let has_left = target.moving && target.rests_away_from(target.point);
    has_left.then(|| Unmet::False(format!("the {} has left its place, and not come to rest", target.class)))
}

/// Whether it has gone from the picture in mid-air, within the target's outline. A basket's wall hides what falls in.
/// What is lost right at a side may as well have fallen down the outside.
fn is_lost_within(object: &Track, target: &Track) -> bool {
    let outline = target.rest_bounds();
    let mouth = Bounds { width: outline.width - RIM * object.width.min(outline.width), ..outline };
    object.presence == Presence::Gone && object.moving && mouth.contains(object.point.into())
}

/// The same, just as a hand let go of it.
fn has_sunk_into(context: &Context, object: &Track, target: &Track) -> bool {
    let grasp = context.window.grasps.iter().rfind(|grasp| grasp.track == Some(object.id));
    let let_go = grasp.filter(|grasp| !grasp.slipped).and_then(|grasp| grasp.ended);
    is_lost_within(object, target)
        && let_go.is_some_and(|at| object.presence_since.seconds_since(at) <= SINKING_SECONDS)
}
