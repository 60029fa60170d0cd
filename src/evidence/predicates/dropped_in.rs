//! `dropped_in`: the object has been let go, and lies in the target's box, or has fallen out of sight within the
//! radius. Needs the gripper's width or a `hand` class.

use gamma_world::window::{Presence, Trip};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Standing, Timing, validate_radius},
};

/// In the container's sizes. What is high above it is drawn well away from it.
const DEFAULT_RADIUS: f32 = 2.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DroppedIn {
    object: String,
    target: String,
    /// How near the container it must have been seen last.
    radius: Option<f32>,
}

impl Check for DroppedIn {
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
        let target = context.track(&self.target)?;
        let (name, container) = (&object.class, &target.class);
        let grasp = context.window.grasps.iter().rfind(|grasp| grasp.track == Some(object.id));
        let Some(let_go) = grasp.and_then(|grasp| grasp.ended) else {
            return Err(Unmet::False(format!("the {name} has not been let go")));
        };
        if target.presence == Presence::Gone {
            return Err(Unmet::False(format!("the {container} is gone")));
        }
        let distance = object.point.distance(target.rest);
        let radius = self.radius.unwrap_or(DEFAULT_RADIUS * target.size);
        let is_inside = target.rest_bounds().contains(object.point.into());
        match object.presence {
            Presence::Seen if object.moving => Err(Unmet::False(format!("the {name} has not come to rest"))),
            _ if is_inside => context.fresh(let_go, format!("the {name} has gone into the {container}")),
            Presence::Gone if distance <= radius => {
                context.fresh(let_go, format!("the {name} fell out of sight {distance:.0} px from the {container}"))
            }
            Presence::Occluded if distance <= radius => Err(Unmet::Unknown(format!("the {name} is occluded"))),
            _ => Err(Unmet::False(format!("the {name} was last seen {distance:.0} px from the {container}"))),
        }
    }
}

impl DroppedIn {
    pub fn slot(&self) -> &str {
        &self.object
    }

    /// It is undone once the object is seen clear of the container. What has fallen out of sight and seems to turn up
    /// elsewhere is more likely a look-alike, if the bench has one.
    pub fn standing(&self, context: &Context) -> Standing {
        let (Ok(object), Ok(target)) = (context.track(&self.object), context.track(&self.target)) else {
            return Standing::Stands;
        };
        let container = target.rest_bounds().at(target.point.into());
        let is_outside = container.gap(object.rest_bounds().at(object.point.into())) > 0.0;
        let has_left_it = |trip: &Trip| trip.began > context.since && container.contains(trip.from.into());
        let has_look_alikes = context.window.tracks.iter().any(|it| it.class == object.class && it.id != object.id);
        let is_surely_itself = !has_look_alikes || object.trips.iter().any(has_left_it);
        if object.presence != Presence::Seen || !is_outside || !is_surely_itself {
            Standing::Stands
        } else if object.moving || target.moving {
            Standing::Unsettled
        } else {
            Standing::Undone(format!("the {} lies outside the {}", object.class, target.class))
        }
    }
}
