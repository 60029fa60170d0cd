//! What the bench looks like with nothing on it or in front of it. It is kept in the pixels of one frame.

use super::thumbnail::{Colour, Thumbnail, difference};
use crate::{
    geometry::{Bounds, Point},
    stamp::Stamp,
};

/// In pixels: how far an object may reach beyond its box.
const BOX_MARGIN: f32 = 3.0;
/// A pixel that differs by more levels than this shows something else.
const OTHER_LEVELS: f32 = 30.0;
/// What the first frame shows may be a sleeve. A pixel is learnt anew once it has shown something else for
/// `FIRST_TRUST_SECONDS`, and for `TRUST_A_SECOND` times as long as it had shown its own colour, up to a limit.
const FIRST_TRUST_SECONDS: f32 = 1.0;
const TRUST_A_SECOND: f32 = 3.0;
const MOST_TRUST_SECONDS: f32 = 60.0;
/// The pixels that have been seen are checked this often.
const REVIEW_SECONDS: f32 = 0.35;

pub struct Bench {
    pub picture: Thumbnail,
    /// The pixels that have been behind a box in every frame so far. They have the colour of what stood there.
    unseen: Vec<usize>,
    /// For each pixel, in seconds.
    trust: Vec<f32>,
    reviewed_at: Option<Stamp>,
}

impl Bench {
    pub fn new(picture: Thumbnail, boxes: &[Bounds]) -> Self {
        let unseen = picture.pixels().map(|(at, _)| at).filter(|at| is_behind(boxes, picture.point_at(*at))).collect();
        Self { unseen, trust: vec![FIRST_TRUST_SECONDS; picture.colours.len()], picture, reviewed_at: None }
    }

    /// `boxes` are the places that a frame does not show the bench at, and `shown` gives its colour at any other.
    pub fn learn(&mut self, stamp: Stamp, boxes: &[Bounds], shown: impl Fn(Point) -> Option<Colour>) {
        self.unseen.retain(|&at| {
            let point = self.picture.point_at(at);
            if is_behind(boxes, point) {
                return true;
            }
            self.picture.colours[at] = shown(point).unwrap_or(self.picture.colours[at]);
            false
        });
        if (stamp.seconds_since(*self.reviewed_at.get_or_insert(stamp)) as f32) < REVIEW_SECONDS {
            return;
        }
        self.reviewed_at = Some(stamp);
        for (at, trust) in self.trust.iter_mut().enumerate() {
            let point = self.picture.point_at(at);
            let Some(colour) = shown(point).filter(|_| !is_behind(boxes, point)) else { continue };
            if difference(self.picture.colours[at], colour) <= OTHER_LEVELS {
                *trust = MOST_TRUST_SECONDS.min(*trust + TRUST_A_SECOND * REVIEW_SECONDS);
            } else if *trust > 0.0 {
                *trust -= REVIEW_SECONDS;
            } else {
                self.picture.colours[at] = colour;
            }
        }
    }
}

fn is_behind(boxes: &[Bounds], point: Point) -> bool {
    boxes.iter().any(|it| it.grown(BOX_MARGIN).contains(point))
}
