//! Whether an object that a step has put on a target is still there.

use gamma_world::window::{Presence, Track};

use super::{RestingOn, absence_of, is_lost_within};
use crate::{context::Context, placement::standing_at, properties::Standing};

/// In its sizes: how much further off it must be for a completed step to count as undone.
const SLACK: f32 = 0.3;
/// What goes out of sight later than this after its step has been seen in its place.
const SEEN_THERE_SECONDS: f64 = 1.0;

impl RestingOn {
    pub fn slot(&self) -> &str {
        &self.object
    }

    /// Only what is seen undoes it.
    pub fn standing(&self, context: &Context) -> Standing {
        if let Some(spot) = context.step.spot(&self.target) {
            return standing_at(context, &self.object, spot, self.radius);
        }
        let (Ok(object), Ok(target)) = (context.track(&self.object), context.track(&self.target)) else {
            return Standing::Stands;
        };
        // The step was completed with the object out of sight, and nothing has been seen of it since.
        let is_as_completed = object.presence != Presence::Seen && object.presence_since <= context.since;
        if is_as_completed || object.presence == Presence::Covered {
            return Standing::Stands;
        }
        let support = self.support(object, object.point, target, SLACK * object.size);
        if target.presence != Presence::Seen || target.moving {
            return self.standing_without_its_target(context, object, target, support.is_ok());
        }
        match (object.presence, support) {
            (Presence::Gone, _) if self.inside && is_lost_within(object, target) => Standing::Stands,
            (Presence::Gone, _) => Standing::Undone(format!("its place on the {} is empty", target.class)),
            (Presence::Seen, Err(_)) if object.moving || object.rests_away_from(object.point) => Standing::Unsettled,
            (Presence::Seen, _) if context.has_just_lost(object) => Standing::Unsettled,
            (Presence::Seen, Err(detail)) => Standing::Undone(detail),
            (Presence::Seen, Ok(_)) if object.moving => Standing::Settling,
            (Presence::Occluded, Err(_)) if object.moving => {
                Standing::Undone(format!("it has left the {}, and gone out of sight", target.class))
            }
            (Presence::Occluded, _) if self.is_hidden_by_a_stranger(context, object) => Standing::Hidden,
            _ => Standing::Stands,
        }
    }

    /// A target that has left its place may have taken the object along, as a drawer does.
    fn standing_without_its_target(
        &self,
        context: &Context,
        object: &Track,
        target: &Track,
        is_on_it: bool,
    ) -> Standing {
        let has_left = absence_of(target).is_some();
        let stands_in_view = object.presence == Presence::Seen && !object.moving;
        let is_with_it = target.rest_bounds().at(target.point.into()).grown(object.size).contains(object.point.into());
        let is_in_the_hand = context.window.is_held(target);
        match object.presence {
            _ if has_left && self.inside && !stands_in_view => Standing::Stands,
            Presence::Seen if target.presence == Presence::Gone && stands_in_view => {
                Standing::Undone(format!("the {} is gone from under it", target.class))
            }
            Presence::Seen if has_left && !is_with_it => Standing::Unsettled,
            _ if has_left && (target.presence == Presence::Seen || is_in_the_hand) => Standing::Stands,
            _ if has_left => Standing::Hidden,
            Presence::Seen if !is_on_it && target.presence == Presence::Occluded => Standing::Hidden,
            Presence::Gone if !self.inside => Standing::Hidden,
            Presence::Occluded if self.is_hidden_by_a_stranger(context, object) => Standing::Hidden,
            _ => Standing::Stands,
        }
    }

    /// Whether what hides it is neither the target's wall nor anything that the pack knows, such as the robot's arm.
    fn is_hidden_by_a_stranger(&self, context: &Context, object: &Track) -> bool {
        let was_seen_there = object.presence_since.seconds_since(context.since) > SEEN_THERE_SECONDS;
        !self.inside && was_seen_there && !context.has_something_in_front(object)
    }
}
