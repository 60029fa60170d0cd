//! When objects that move by themselves go over fixtures. A pass is timed between two frames.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use super::tracklet::Tracklet;
use crate::{classes::Role, geometry::Point, stamp::Stamp, window::Pass};

/// Over twice the greatest count of an instruction. Later ones are ignored, as a count starts at the first.
const MAX_PASSES: usize = 256;
/// In the object's sizes. A shorter step may be its box's jitter.
const SHORTEST_STEP: f32 = 0.25;

#[derive(Default)]
pub struct Passes {
    pub all: Vec<Pass>,
    /// Each track's last sighting.
    last: BTreeMap<u32, (Stamp, Point)>,
    /// The tracks that have not left a fixture since they passed it, with that fixture.
    lingering: BTreeSet<(u32, u32)>,
}

impl Passes {
    pub fn handle_view(&mut self, stamp: Stamp, tracklets: &[Tracklet], is_held: impl Fn(&Tracklet) -> bool) {
        for mover in tracklets.iter().filter(|it| it.role == Role::Object && it.seen > 0) {
            let Some(track) = mover.id else { continue };
            let Some((then, from)) = self.last.insert(track, (stamp, mover.point)) else { continue };
            if is_held(mover) || from.distance(mover.point) < SHORTEST_STEP * mover.size {
                continue;
            }
            for place in tracklets.iter().filter(|it| it.role == Role::Fixture) {
                let Some(fixture) = place.id else { continue };
                let (centre, radius) = (place.rest.centre, 0.5 * (place.size + mover.size));
                if let Some(share) = crossing(from, mover.point, centre, radius)
                    && self.lingering.insert((track, fixture))
                {
                    let at = then + Duration::from_secs_f64(f64::from(share) * stamp.seconds_since(then));
                    self.all.push(Pass { track, fixture, at });
                }
                if mover.point.distance(centre) > radius {
                    self.lingering.remove(&(track, fixture));
                }
            }
        }
        self.all.truncate(MAX_PASSES);
    }
}

/// The share of the way at which it is nearest to `place`, if that is on the way and within `radius`.
fn crossing(from: Point, to: Point, place: Point, radius: f32) -> Option<f32> {
    let way = to - from;
    let share = (place - from).dot(way) / way.dot(way);
    (0.0 < share && share <= 1.0 && (from + way * share).distance(place) <= radius).then_some(share)
}
