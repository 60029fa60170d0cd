//! When objects that move by themselves go over fixtures. A pass is timed between two frames.

use std::{collections::BTreeMap, time::Duration};

use super::tracklet::Tracklet;
use crate::{geometry::Point, pack::Role, stamp::Stamp, window::Pass};

/// Over twice the greatest count of an instruction. Later ones are ignored, as a count starts at the first.
const MAX_PASSES: usize = 256;
/// In the object's sizes. A shorter step may be its box's jitter.
const SHORTEST_STEP: f32 = 0.25;

#[derive(Default)]
pub struct Passes {
    pub all: Vec<Pass>,
    /// Each track's last sighting.
    last: BTreeMap<u32, (Stamp, Point)>,
}

impl Passes {
    pub fn handle_view(&mut self, stamp: Stamp, tracklets: &[Tracklet], is_held: impl Fn(&Tracklet) -> bool) {
        for mover in tracklets.iter().filter(|it| it.role == Role::Object && it.seen > 0) {
            let Some(track) = mover.id else { continue };
            let Some((then, from)) = self.last.insert(track, (stamp, mover.point)) else { continue };
            if is_held(mover) || from.distance(mover.point) < SHORTEST_STEP * mover.size {
                continue;
            }
            let pass = |fixture: &Tracklet| {
                let share = crossing(from, mover.point, fixture.rest.centre, 0.5 * (fixture.size + mover.size))?;
                let at = then + Duration::from_secs_f64(f64::from(share) * stamp.seconds_since(then));
                Some(Pass { track, fixture: fixture.id?, at })
            };
            self.all.extend(tracklets.iter().filter(|it| it.role == Role::Fixture).filter_map(pass));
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
