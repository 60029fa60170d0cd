//! Where the step's objects are. Each is located while it is in plain view, and again only once it has moved.

use std::collections::HashMap;

use gamma_arm::{
    primitive::{Fault, Primitive},
    space::{self, Isometry, Vector},
};
use gamma_world::{
    geometry::Pixel,
    object::Object,
    window::{Presence, Track, Window},
};

use crate::Rig;

/// Boxes of a still object jitter by about 2 px.
const SAME_PLACE_PX: f32 = 3.0;
/// In metres: how far a hand reaches to the side of its axis, and a wrist back along it.
const HAND: (f64, f64) = (0.11, 0.3);

#[derive(Default)]
pub struct Places {
    episode: String,
    known: HashMap<u32, (Pixel, Vector)>,
    /// Where things have stood before they were moved.
    former: Vec<(Pixel, Vector)>,
    /// Where the fixed camera is.
    eye: Vector,
}

impl Places {
    /// Locates every object that is in plain view, before the arm gets in the way.
    pub fn survey(&mut self, rig: &mut dyn Rig, window: &Window) -> Result<(), Fault> {
        if self.episode != window.tick.episode {
            *self = Self { episode: window.tick.episode.clone(), ..Self::default() };
        }
        for track in window.tracks.iter().filter(|it| it.presence == Presence::Seen && !window.is_held(it)) {
            if let Err(refusal @ Fault::Refused(_)) = self.of_track(rig, track) {
                return Err(refusal);
            }
        }
        Ok(())
    }

    pub fn of(&mut self, rig: &mut dyn Rig, window: &Window, object: &Object) -> Result<Vector, Fault> {
        let track = window.track_of(object).ok_or_else(|| Fault::Failed(format!("no {object} has been seen")))?;
        self.of_track(rig, track)
    }

    /// A thing's former place is known from when it stood there, as the hand that brings it back may hide it.
    pub fn of_spot(&self, rig: &mut dyn Rig, point: Pixel) -> Result<Vector, Fault> {
        let mut located = self.former.iter().chain(self.known.values());
        if let Some((_, place)) = located.find(|(at, _)| at.distance(point) <= 2.0 * SAME_PLACE_PX) {
            return Ok(*place);
        }
        let found = rig.perform(Primitive::Locate(point))?;
        let place = space::vector(found.point);
        if is_on_the_hand(&space::isometry(found.hand), place) {
            return Err(Fault::Failed(format!("the hand hides the place at {point}, so it cannot be located")));
        }
        Ok(place)
    }

    /// Depth finds an object's near side, so its middle lies this way from `place`, across the hand's `axis`.
    pub fn beyond(&self, place: Vector, axis: Vector) -> Option<Vector> {
        let ray = place - self.eye;
        (ray - axis * ray.dot(&axis)).try_normalize(1e-6)
    }

    fn of_track(&mut self, rig: &mut dyn Rig, track: &Track) -> Result<Vector, Fault> {
        if let Some((_, place)) = self.known.get(&track.id).filter(|(at, _)| at.distance(track.rest) <= SAME_PLACE_PX) {
            return Ok(*place);
        }
        let found = rig.perform(Primitive::Locate(track.rest))?;
        let place = space::vector(found.point);
        if track.presence != Presence::Seen || is_on_the_hand(&space::isometry(found.hand), place) {
            return Err(Fault::Failed(format!(
                "the {} is not in plain view, so it cannot be located",
                track.at_rest()
            )));
        }
        self.eye = space::vector(found.eye);
        self.former.extend(self.known.insert(track.id, (track.rest, place)));
        Ok(place)
    }
}

fn is_on_the_hand(hand: &Isometry, place: Vector) -> bool {
    let local = hand.inverse_transform_point(&place.into());
    local.xy().coords.norm() < HAND.0 && (-HAND.1..0.01).contains(&local.z)
}
