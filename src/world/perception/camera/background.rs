//! Measuring the camera's motion, and the light, against one frame that is kept.
//!
//! *The scene* is the picture as the episode's first frame showed it. The tracker works in it.

use super::{
    bench::Bench,
    landmark::{Greys, Landmark},
    thumbnail::{Colour, Thumbnail, difference},
};
use crate::{
    geometry::{Bounds, Point, Similarity},
    stamp::Stamp,
};

/// The picture has this many cells along each side, and a landmark in each that has texture.
const CELLS: usize = 8;
/// In a thumbnail's pixels: how far a landmark is looked for in each frame, and after a knock.
const NEAR: usize = 2;
const FAR: usize = 36;
/// A landmark agrees with a motion that takes it this near to where it is found, in the same pixels.
const AGREEING: f32 = 1.5;
/// It is found to within this, as long as nothing moves.
const EXACT: f32 = 0.4;
/// Fewer landmarks than this agree by chance, or lie on one object.
const MIN_AGREEING: usize = 6;
/// Those that agree must lie this far apart, as a share of the picture's side, or they are on something that passes.
const MIN_SPAN: f32 = 0.4;
/// While this share of the landmarks is where it was, the camera has not jumped, whatever the others do.
const STANDING_SHARE: f32 = 0.2;
/// A change of more levels than this is no noise.
const CHANGED_LEVELS: f32 = 24.0;

pub struct Background {
    picture: Thumbnail,
    /// From the scene to that picture.
    pose: Similarity,
    /// How much brighter than the scene that picture is.
    gain: Colour,
    landmarks: Vec<Landmark>,
    bench: Bench,
}

/// What a frame shows of the background.
pub enum Fix {
    /// The motion from the scene to the frame, and how much brighter the frame is.
    Measured(Similarity, Colour),
    /// It has too little texture to say, and nothing speaks for a motion.
    Unmeasured,
    Lost,
}

/// A landmark's place in the scene, and where the frame shows it.
type Pair = (Point, Point);

impl Background {
    /// No landmark is taken from a box, as even a fixture can be slid.
    pub fn new(picture: Thumbnail, pose: Similarity, gain: Colour, moving: &[Bounds], fixtures: &[Bounds]) -> Self {
        let greys = Greys { levels: picture.greys(), width: picture.width };
        let reach = Landmark::REACH * picture.factor;
        let is_free = |&(row, col): &(usize, usize)| {
            let point = picture.to_frame(Point { row: row as f32, col: col as f32 });
            picture.content.grown(-reach).contains(point)
                && moving.iter().chain(fixtures).all(|it| it.distance(point) > reach)
        };
        let cell = |index: usize, side: usize| (index * side / CELLS..(index + 1) * side / CELLS).step_by(2);
        let best_in = |index: usize| {
            let rows = cell(index / CELLS, picture.height);
            let pixels = rows.flat_map(|row| cell(index % CELLS, picture.width).map(move |col| (row, col)));
            Landmark::best_of(&greys, pixels.filter(is_free))
        };
        let landmarks = (0..CELLS * CELLS).filter_map(best_in).collect();
        Self { bench: Bench::new(picture.clone(), moving), picture, pose, gain, landmarks }
    }

    pub fn pose(&self) -> Similarity {
        self.pose
    }

    /// `pose` and `gain` are the frame's, and `boxes` the places at which it may not show the bench.
    pub fn learn(&mut self, stamp: Stamp, frame: &Thumbnail, pose: Similarity, gain: Colour, boxes: &[Bounds]) {
        let to_frame = self.pose.inverse().then(pose);
        let boxes: Vec<Bounds> = boxes.iter().map(|it| to_frame.inverse().bounds(*it)).collect();
        self.bench.learn(stamp, &boxes, |point| {
            let colour = frame.colour(to_frame.point(point))?;
            Some(std::array::from_fn(|it| colour[it] / gain[it] * self.gain[it]))
        });
    }

    /// What the bench looks like at a point of the scene, in the scene's light. Where that has not been seen yet, it
    /// is the colour of what has stood there from the start.
    pub fn bench_colour(&self, point: Point) -> Option<Colour> {
        let colour = self.bench.picture.colour(self.pose.point(point))?;
        Some(std::array::from_fn(|it| colour[it] / self.gain[it]))
    }

    /// At a point of the scene, in the scene's light.
    fn colour(&self, point: Point) -> Option<Colour> {
        let colour = self.picture.colour(self.pose.point(point))?;
        Some(std::array::from_fn(|it| colour[it] / self.gain[it]))
    }

    /// `last` is the motion that the frame before had.
    pub fn locate(&self, picture: &Thumbnail, last: Similarity) -> Fix {
        let greys = Greys { levels: picture.greys(), width: picture.width };
        let near = self.pairs(picture, &greys, last, NEAR);
        if near.len() as f32 >= STANDING_SHARE * self.landmarks.len() as f32 {
            return match self.consensus(&near) {
                Some((pose, agreeing)) if self.stands(&near, last, pose) => {
                    Fix::Measured(last, self.gain_of(picture, &agreeing))
                }
                Some((pose, agreeing)) => Fix::Measured(pose, self.gain_of(picture, &agreeing)),
                None => Fix::Unmeasured,
            };
        }
        if let Some((pose, agreeing)) = self.consensus(&self.pairs(picture, &greys, last, FAR))
            && agreeing.len() > 2 * near.len()
            && self.changed_share(picture, pose) <= self.changed_share(picture, last)
        {
            return Fix::Measured(pose, self.gain_of(picture, &agreeing));
        }
        let has_changed = self.changed_share(picture, last) > 0.5;
        if near.len() < MIN_AGREEING && self.landmarks.len() >= 2 * MIN_AGREEING && has_changed {
            return Fix::Lost;
        }
        Fix::Unmeasured
    }

    fn pairs(&self, picture: &Thumbnail, greys: &Greys, last: Similarity, reach: usize) -> Vec<Pair> {
        let to_scene = self.pose.inverse();
        let find = |landmark: &Landmark| {
            let place = to_scene.point(self.picture.to_frame(landmark.place));
            let found = landmark.find(greys, picture.to_own(last.point(place)), reach)?;
            Some((place, picture.to_frame(found)))
        };
        self.landmarks.iter().filter_map(find).collect()
    }

    /// The motion that most pairs agree with, and those pairs. Each pair is tried with one from across the picture.
    fn consensus(&self, pairs: &[Pair]) -> Option<(Similarity, Vec<Pair>)> {
        let agreeing = |pose: Similarity| -> Vec<Pair> {
            let agrees = |(from, to): &&Pair| pose.point(*from).distance(*to) <= AGREEING * self.picture.factor;
            pairs.iter().filter(agrees).copied().collect()
        };
        let partners = |at: usize| [2, 3].map(|part| [pairs[at], pairs[(at + pairs.len() / part) % pairs.len()]]);
        let guesses = (0..pairs.len()).flat_map(partners).filter_map(|two| Similarity::fit(&two));
        let best = guesses.filter(|it| (0.8..1.25).contains(&it.zoom())).map(agreeing).max_by_key(Vec::len)?;
        let best = agreeing(Similarity::fit(&best)?);
        let spans = |axis: fn(&Pair) -> f32, side: f32| {
            let along = || best.iter().map(axis);
            along().fold(f32::MIN, f32::max) - along().fold(f32::MAX, f32::min) >= MIN_SPAN * side
        };
        let Bounds { height, width, .. } = self.picture.content;
        let is_spread = spans(|it| it.1.row, height) || spans(|it| it.1.col, width);
        if best.len() < MIN_AGREEING || 2 * best.len() < pairs.len().min(4 * MIN_AGREEING) || !is_spread {
            return None;
        }
        Some((Similarity::fit(&best)?, best))
    }

    /// Whether enough landmarks are just where they were. A motion that also takes in those on a swaying person fits
    /// more of them, but none exactly.
    fn stands(&self, pairs: &[Pair], last: Similarity, best: Similarity) -> bool {
        let exact = |pose: Similarity| {
            pairs.iter().filter(|(from, to)| pose.point(*from).distance(*to) <= EXACT * self.picture.factor).count()
        };
        exact(last) >= MIN_AGREEING && 2 * exact(last) >= exact(best)
    }

    /// The median over the landmarks that are in view.
    fn gain_of(&self, picture: &Thumbnail, pairs: &[Pair]) -> Colour {
        let colours: Vec<(Colour, Colour)> =
            pairs.iter().filter_map(|(from, to)| self.colour(*from).zip(picture.colour(*to))).collect();
        std::array::from_fn(|channel| {
            // The offset keeps a black landmark from giving any ratio at all.
            let ratio = |(then, now): &(Colour, Colour)| (now[channel] + 4.0) / (then[channel] + 4.0);
            let mut ratios: Vec<f32> = colours.iter().map(ratio).collect();
            ratios.sort_by(f32::total_cmp);
            ratios.get(ratios.len() / 2).copied().unwrap_or(1.0)
        })
    }

    /// How much of the frame is not as the background would show there, if the camera had this motion.
    fn changed_share(&self, picture: &Thumbnail, pose: Similarity) -> f32 {
        const EVERY_NTH_PIXEL: usize = 7;
        let to_scene = pose.inverse();
        let (mut changed, mut count) = (0_u32, 0_u32);
        for (at, colour) in picture.pixels().step_by(EVERY_NTH_PIXEL) {
            if let Some(kept) = self.picture.colour(self.pose.point(to_scene.point(picture.point_at(at)))) {
                changed += u32::from(difference(kept, colour) > CHANGED_LEVELS);
                count += 1;
            }
        }
        changed as f32 / count.max(1) as f32
    }
}
