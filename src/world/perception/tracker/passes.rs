//! When objects that move by themselves go over fixtures. A pass is timed between two frames.

use std::{collections::BTreeMap, time::Duration};

use crate::{classes::Role, geometry::Point, perception::tracklet::Tracklet, stamp::Stamp, window::Pass};

/// Over twice the greatest count of an instruction. Later ones are ignored, as a count starts at the first.
const MAX_PASSES: usize = 256;
/// In the object's sizes. A shorter step may be its box's jitter.
const SHORTEST_STEP: f32 = 0.25;
/// A step may span several frames of a fast camera, up to this time.
const LONGEST_STEP_SECONDS: f64 = 0.19;
/// A track that a false box has led onto a fixture is back with its object within this time.
const FALSE_PASS_SECONDS: f64 = 1.0;

#[derive(Default)]
pub struct Passes {
    pub all: Vec<Pass>,
    /// Where each track's step began.
    last: BTreeMap<u32, (Stamp, Point)>,
    /// By track and fixture: the passes whose object has not left the fixture yet, and the step that made each.
    lingering: BTreeMap<(u32, u32), (Pass, Point)>,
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
                    && !self.lingering.contains_key(&(track, fixture))
                {
                    let at = then + Duration::from_secs_f64(f64::from(share) * stamp.seconds_since(then));
                    let pass = Pass { track, fixture, at };
                    self.all.push(pass);
                    self.lingering.insert((track, fixture), (pass, mover.point() - from));
                }
                if mover.point().distance(centre) > radius {
                    self.leave((track, fixture), mover.point() - centre, stamp);
                }
            }
        }
        self.all.truncate(MAX_PASSES);
    }

    /// `side` leads from the fixture to the object. One that is at once back where it came from has followed a false box.
    fn leave(&mut self, track_and_fixture: (u32, u32), side: Point, stamp: Stamp) {
        if let Some((pass, step)) = self.lingering.remove(&track_and_fixture)
            && side.dot(step) < 0.0
            && stamp.seconds_since(pass.at) < FALSE_PASS_SECONDS
        {
            self.all.retain(|other| *other != pass);
        }
    }
}

/// The share of the way at which it is nearest to `place`, if that is on the way and within `radius`.
fn crossing(from: Point, to: Point, place: Point, radius: f32) -> Option<f32> {
    let way = to - from;
    let share = (place - from).dot(way) / way.dot(way);
    (0.0 < share && share <= 1.0 && (from + way * share).distance(place) <= radius).then_some(share)
}
