//! When objects that move by themselves go over fixtures. A pass is timed between two frames.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use crate::{classes::Role, geometry::Point, perception::tracklet::Tracklet, stamp::Stamp, window::Pass};

/// Over twice the greatest count of an instruction. Later ones are ignored, as a count starts at the first.
const MAX_PASSES: usize = 256;
/// In the object's sizes. A shorter step may be its box's jitter.
const SHORTEST_STEP: f32 = 0.25;
/// A step may span several frames of a fast camera, up to this time.
const LONGEST_STEP_SECONDS: f64 = 0.19;

#[derive(Default)]
pub struct Passes {
    pub all: Vec<Pass>,
    /// Where each track's step began.
    last: BTreeMap<u32, (Stamp, Point)>,
    /// The tracks that have not left a fixture since they passed it, with that fixture.
    lingering: BTreeSet<(u32, u32)>,
}

impl Passes {
    pub fn handle_frame(&mut self, stamp: Stamp, tracklets: &[Tracklet], is_held: impl Fn(&Tracklet) -> bool) {
        for mover in tracklets.iter().filter(|it| it.role == Role::Object && it.is_seen()) {
            let Some(track) = mover.id else { continue };
            let (then, from) = *self.last.entry(track).or_insert((stamp, mover.point()));
            let is_short = from.distance(mover.point()) < SHORTEST_STEP * mover.size;
            if !is_short || stamp.seconds_since(then) >= LONGEST_STEP_SECONDS {
                self.last.insert(track, (stamp, mover.point()));
            }
            if is_held(mover) || is_short {
                continue;
            }
            for place in tracklets.iter().filter(|it| it.role == Role::Fixture) {
                let Some(fixture) = place.id else { continue };
                let (centre, radius) = (place.course.rest.centre, 0.5 * (place.size + mover.size));
                if let Some(share) = crossing(from, mover.point(), centre, radius)
                    && self.lingering.insert((track, fixture))
                {
                    let at = then + Duration::from_secs_f64(f64::from(share) * stamp.seconds_since(then));
                    self.all.push(Pass { track, fixture, at });
                }
                if mover.point().distance(centre) > radius {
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
