//! `upright`: the object rests, and its box has not become flat, as that of a can on its side does. It goes by how the
//! thing has stood before, so one that lay from the start passes, as does one that falls straight towards the camera or
//! away from it. A later fall undoes its step.

use gamma_world::{
    geometry::Bounds,
    window::{Presence, Track},
};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    properties::{Check, Grip, Reference, Standing, Timing},
};

/// An object lies on its side once its box's height over its width has fallen to this share of what it was. The rim
/// of a container may hide a third of it.
const TIPPED_SHARE: f32 = 0.62;
/// What has fallen over is this many times as wide as it stood. What is only half hidden is no wider.
const TIPPED_WIDTH: f32 = 1.25;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Upright {
    object: String,
}

impl Check for Upright {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = false;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    /// It holds from the object's last rest, and so never completes a step by itself that has not moved it.
    fn check(&self, context: &Context) -> Finding {
        let track = context.track(&self.object)?;
        let name = &track.class;
        if track.presence != Presence::Seen {
            return Err(Unmet::Unknown(format!("the {name} is {}", track.presence)));
        }
        if track.moving {
            return Err(Unmet::False(format!("the {name} has not come to rest")));
        }
        // It may have fallen where it stands, which is no move.
        let now = context.views().last().and_then(|view| context.box_of(track, view)).unwrap_or(track.rest_bounds());
        let aspect = aspect_of(now);
        let standing = standing_aspect(track).max(aspect);
        let detail = format!("the {name} is {aspect:.1} times as tall as it is wide, and stood at {standing:.1}");
        if aspect < TIPPED_SHARE * standing {
            return Err(Unmet::False(format!("{detail}, so it has fallen over")));
        }
        context.fresh(track.rested_at, detail)
    }
}

impl Upright {
    pub fn slot(&self) -> &str {
        &self.object
    }

    /// Later steps may put things in front of it, so a flat box alone does not undo it.
    pub fn standing(&self, context: &Context) -> Standing {
        let Ok(track) = context.track(&self.object) else { return Standing::Stands };
        let standing = standing_aspect(track);
        let least_width = TIPPED_WIDTH * track.size / standing.max(1.0);
        let lies = |bounds: Bounds| aspect_of(bounds) < TIPPED_SHARE * standing && bounds.width >= least_width;
        let lying: Vec<bool> = context.views().map(|view| context.box_of(track, view).is_some_and(lies)).collect();
        match lying[..] {
            [.., true, true] if !track.moving => Standing::Undone(format!("the {} has fallen over", track.class)),
            [.., true] => Standing::Unsettled,
            _ => Standing::Stands,
        }
    }
}

fn aspect_of(bounds: Bounds) -> f32 {
    bounds.height / bounds.width.max(1.0)
}

/// The most upright that it has been at any rest.
fn standing_aspect(track: &Track) -> f32 {
    track.trips.iter().map(|trip| trip.upright_aspect).fold(0.0, f32::max)
}
