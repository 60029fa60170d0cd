//! Predicates about where objects are.

use std::time::Duration;

use super::{Finding, Trial};
use crate::window::{Detection, Presence, View};

/// In sizes.
const RAISED_BY: f32 = 1.0;
const RAISED_GROWTH: f32 = 1.15;

impl Trial<'_> {
    pub(super) fn resting_on(&self, slot: &str, target: &str, radius: Option<f32>) -> Finding {
        let (object, target) = (self.track(slot)?, self.track(target)?);
        let name = &object.class;
        if object.id == target.id {
            return Err(format!("the {name} cannot rest on itself"));
        }
        if self.window.is_held(object) {
            return Err(format!("the {name} is still in the hand"));
        }
        if object.moving {
            return Err(format!("the {name} has not come to rest"));
        }
        // An object that stands on a target is drawn above it, by up to half its own size.
        let radius = radius.unwrap_or(0.5 * (target.size + object.size));
        let distance = object.rest.distance(target.rest);
        let detail = format!("the {name} rests {distance:.0} px from the {}", target.class);
        if distance > radius {
            return Err(format!("{detail}; needs {radius:.0}"));
        }
        self.fresh(object.rested_at, detail)
    }

    /// It holds from as early as it may have begun, so that the rest that follows is left for the next step.
    pub(super) fn moved(&self, slot: &str) -> Finding {
        let track = self.track(slot)?;
        if !track.moving && track.rested_at <= self.since.max(track.first_seen) {
            return Err(format!("the {} has not moved", track.at_rest()));
        }
        let instant = Duration::from_nanos(1);
        let began = if track.moving { self.window.start } else { self.window.start.min(track.rested_at - instant) };
        Ok((began.max(self.since + instant), format!("the {} has left its place", track.class)))
    }

    pub(super) fn appeared(&self, slot: &str) -> Finding {
        self.has_become(slot, Presence::Seen)
    }

    pub(super) fn vanished(&self, slot: &str) -> Finding {
        self.has_become(slot, Presence::Gone)
    }

    pub(super) fn occluded(&self, slot: &str) -> Finding {
        self.has_become(slot, Presence::Occluded)
    }

    pub(super) fn marked(&self, slot: &str, mark: &str) -> Finding {
        let target = self.track(slot)?;
        let is_marked = |view: &View| {
            let mut marks = view.detections.iter().filter(|found| self.pack.is_a(&found.class, mark));
            marks.any(|found| found.centre().distance(target.rest.into()) <= 0.5 * target.size)
        };
        let stamp = self.onset(is_marked).ok_or_else(|| format!("no {mark} has shown on the {}", target.at_rest()))?;
        Ok((stamp, format!("a {mark} has shown on the {}", target.class)))
    }

    /// To a camera that looks down at a slant, what slides up the picture shrinks, and what is lifted grows.
    pub(super) fn raised(&self, slot: &str) -> Finding {
        let track = self.track(slot)?;
        let is_raised = |found: &Detection| {
            let is_higher = found.row < track.rest.row as f32 - RAISED_BY * track.size;
            found.class == track.class && is_higher && found.bounds().longer_side() > RAISED_GROWTH * track.size
        };
        let stamp = self.onset(|view| view.detections.iter().any(is_raised)).filter(|_| track.moving);
        let stamp = stamp.ok_or_else(|| format!("the {} has not been seen off the table", track.at_rest()))?;
        Ok((stamp, format!("the {} is drawn higher and larger than where it stood", track.class)))
    }

    pub(super) fn covered(&self, slot: &str, by: Option<&str>) -> Finding {
        let finding = self.has_become(slot, Presence::Covered)?;
        match by.map(|by| self.track(by)).transpose()? {
            Some(cover) if self.track(slot)?.cover != Some(cover.id) => {
                Err(format!("not the {} covers it", cover.at_rest()))
            }
            _ => Ok(finding),
        }
    }

    fn has_become(&self, slot: &str, presence: Presence) -> Finding {
        let track = self.track(slot)?;
        let detail = format!("the {} is {}", track.at_rest(), track.presence);
        if track.presence == presence { self.fresh(track.presence_since, detail) } else { Err(detail) }
    }
}
