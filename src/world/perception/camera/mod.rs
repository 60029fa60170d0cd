//! Watching the camera itself: whether its picture shows anything, and how it has moved.

mod background;
mod bench;
mod faults;
mod landmark;
mod thumbnail;

use std::time::Duration;

use background::{Background, Fix};
use faults::Repeats;
pub use thumbnail::Thumbnail;
pub(super) use thumbnail::{Colour, difference};

use crate::{
    geometry::{Bounds, Point, Similarity},
    stamp::Stamp,
    window::{CameraState, Sight},
};

/// A smaller motion of any corner of the picture, in a thumbnail's pixels, is the measurement's own jitter.
const JITTER: f32 = 0.75;
/// In the frame's pixels: how far the box of an object at rest may be from its place.
const BOX_JITTER: f32 = 1.2;
/// After a motion of this many of a thumbnail's pixels, landmarks are taken anew, as the old ones leave the picture or change their look.
const DRIFT: f32 = 8.0;
/// A driver may well send a frame twice. A picture that stands for longer is frozen.
const FROZEN_AFTER: Duration = Duration::from_millis(500);
/// A background that has been lost for this long, with the objects in view, is given up for the new one.
const LOST_FOR_GOOD: Duration = Duration::from_secs(1);

/// What the detector has found in a frame, as far as the camera's watch needs it.
pub struct Found {
    /// The boxes of all that is not fixed to the bench.
    pub moving: Vec<Bounds>,
    pub fixtures: Vec<Bounds>,
    /// For each object at rest: its place in the scene, and where the frame has boxes of its class.
    pub anchors: Vec<(Point, Vec<Point>)>,
    pub is_empty: bool,
    /// Whether it shows about as many things as were being tracked.
    pub shows_the_bench: bool,
}

impl Found {
    /// Whether the resting objects fit the first motion better than the second. Landmarks may all be on a drawer.
    fn speaks_for(&self, first: Similarity, second: Similarity) -> bool {
        let fitting = |pose: Similarity| {
            let is_there = |(rest, boxes): &&(Point, Vec<Point>)| {
                boxes.iter().any(|centre| centre.distance(pose.point(*rest)) <= BOX_JITTER)
            };
            self.anchors.iter().filter(is_there).count()
        };
        fitting(first) >= 2 && fitting(first) > fitting(second)
    }
}

/// What the tracker may do with a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Track,
    /// The background has too little texture to show whether the camera has moved.
    TrackUnmeasured,
    /// The camera has moved by an unknown amount, so every object must be found anew.
    Relocate,
    Skip,
}

pub struct CameraWatch {
    state: CameraState,
    /// From the scene to the last frame.
    pose: Similarity,
    gain: Colour,
    background: Option<Background>,
    /// The last frame that was no repeat, and when it came.
    last: Option<(Stamp, Thumbnail)>,
    repeats: Repeats,
    /// Since when the background has been lost while the objects show.
    lost_since: Option<Stamp>,
}

impl Default for CameraWatch {
    fn default() -> Self {
        Self {
            state: CameraState::default(),
            pose: Similarity::IDENTITY,
            gain: [1.0; 3],
            background: None,
            last: None,
            repeats: Repeats::default(),
            lost_since: None,
        }
    }
}

impl CameraWatch {
    pub fn state(&self) -> CameraState {
        self.state
    }

    pub fn pose(&self) -> Similarity {
        self.pose
    }

    pub fn handle_frame(&mut self, stamp: Stamp, picture: Thumbnail, found: &Found) -> Use {
        let exposure = faults::exposure(&picture, !found.is_empty);
        if exposure != Sight::Clear {
            self.state.sight = exposure;
            return Use::Skip;
        }
        if let Some((since, last)) = &self.last
            && self.repeats.is_stale(last, &picture)
        {
            if stamp >= *since + FROZEN_AFTER {
                self.state.sight = Sight::Frozen;
            }
            return Use::Skip;
        }
        let usage = self.locate(stamp, &picture, found);
        self.state.sight = if usage == Use::Skip { Sight::Lost } else { Sight::Clear };
        self.last = Some((stamp, picture));
        usage
    }

    fn locate(&mut self, stamp: Stamp, picture: &Thumbnail, found: &Found) -> Use {
        let Some(background) = &self.background else {
            if !found.is_empty {
                self.keep_as_background(picture, found);
            }
            return Use::Track;
        };
        let usage = match background.locate(picture, self.pose) {
            Fix::Measured(pose, _) if found.speaks_for(self.pose, pose) => Use::TrackUnmeasured,
            Fix::Measured(pose, gain) => {
                let has_drifted = distance(picture, background.pose(), pose) > DRIFT;
                if distance(picture, self.pose, pose) > JITTER {
                    self.pose = pose;
                    self.state.moved_at = Some(stamp);
                }
                self.gain = gain;
                if has_drifted {
                    self.keep_as_background(picture, found);
                }
                Use::Track
            }
            Fix::Unmeasured => Use::TrackUnmeasured,
            Fix::Lost => return self.give_up_in_time(stamp, picture, found),
        };
        self.lost_since = None;
        usage
    }

    /// The objects have shown a motion within the scene that the background could not.
    pub fn correct(&mut self, stamp: Stamp, motion: Similarity) {
        self.pose = motion.then(self.pose);
        self.state.moved_at = Some(stamp);
    }

    /// Once the last frame's motion is settled. `taken` are the places in the scene at which things are known to be.
    pub fn learn_the_bench(&mut self, found: &Found, taken: impl Iterator<Item = Bounds>) {
        if let Some((background, (stamp, picture))) = self.background.as_mut().zip(self.last.as_ref()) {
            let boxes: Vec<Bounds> = taken.map(|it| self.pose.bounds(it)).chain(found.moving.iter().copied()).collect();
            background.learn(*stamp, picture, self.pose, self.gain, &boxes);
        }
    }

    fn give_up_in_time(&mut self, stamp: Stamp, picture: &Thumbnail, found: &Found) -> Use {
        if !found.shows_the_bench {
            self.lost_since = None;
            return Use::Skip;
        }
        if stamp < *self.lost_since.get_or_insert(stamp) + LOST_FOR_GOOD {
            return Use::Skip;
        }
        self.lost_since = None;
        self.state.moved_at = Some(stamp);
        self.keep_as_background(picture, found);
        Use::Relocate
    }

    fn keep_as_background(&mut self, picture: &Thumbnail, found: &Found) {
        self.background = Some(Background::new(picture.clone(), self.pose, self.gain, &found.moving, &found.fixtures));
    }

    /// The last frame's colour at a point of the scene, in the scene's light.
    pub(super) fn colour(&self, point: Point) -> Option<Colour> {
        let colour = self.last.as_ref()?.1.colour(self.pose.point(point))?;
        Some(std::array::from_fn(|it| colour[it] / self.gain[it]))
    }

    /// The same, as it was first seen with no box over it.
    pub(super) fn earlier_colour(&self, point: Point) -> Option<Colour> {
        self.background.as_ref()?.bench_colour(point)
    }

    pub(super) fn has_pixels(&self) -> bool {
        self.last.is_some()
    }
}

/// How far apart two motions put the picture's corners, at most, in a thumbnail's pixels.
fn distance(picture: &Thumbnail, first: Similarity, second: Similarity) -> f32 {
    let Bounds { centre, height, width } = picture.content;
    let corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]
        .map(|(down, right)| centre + Point { row: down * height, col: right * width });
    corners.iter().map(|it| first.point(*it).distance(second.point(*it))).fold(0.0, f32::max) / picture.factor
}
