//! How a place looks. No pack lists every sleeve, so only the pixels can tell an empty place from a hidden one.

use super::camera::{CameraWatch, Colour, difference};
use crate::geometry::{Bounds, Point};

/// A box is sampled on a grid of this many points a side. The *rim* is the same grid's next line but one around it.
const INSIDE: i32 = 6;
/// Colours that are closer than this many levels are the same. A soft shadow is less.
const SAME_LEVELS: f32 = 30.0;
/// A shadow changes the bench's brightness, and hardly its tint. What differs by more once that is evened out, such as
/// cardboard on a brown table, is not the bench.
const SAME_TINT_LEVELS: f32 = 10.0;
/// The least share of the box that is as it was, for the object to be there still.
const SAME_SHARE: f32 = 0.92;
/// The least share of the rim that is as it was, for the place to be in plain view. The object's shadow has gone too.
const PLAIN_SHARE: f32 = 0.7;
/// The least share of the box that shows the bench, for the place to be empty.
const EMPTY_SHARE: f32 = 0.88;
/// A colour that fewer of the rim's points have may be a blend of the bench's with an object's edge.
const FEWEST_ON_THE_RIM: usize = 4;
/// A colour that this share of the rim has is the bench's.
const COMMON_SHARE: f32 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// The object is there, whatever the detector says.
    Unchanged,
    /// It is in plain view, and empty.
    Vacant,
    /// Something else is there, or in the way.
    Hidden,
}

#[derive(Clone, Debug)]
pub struct Look {
    bounds: Bounds,
    shown: Samples,
    /// The bench there, as far as it was known by then. What is first seen there later may be a sleeve.
    bench: Samples,
}

/// `None` for a point outside the picture.
#[derive(Clone, Debug)]
struct Samples {
    inside: Vec<Option<Colour>>,
    rim: Vec<Option<Colour>>,
}

impl Samples {
    fn of(bounds: Bounds, colour: impl Fn(Point) -> Option<Colour>) -> Self {
        let at = |(row, col): (i32, i32)| {
            let share = |line: i32| (line as f32 + 0.5) / INSIDE as f32 - 0.5;
            colour(bounds.centre + Point { row: share(row) * bounds.height, col: share(col) * bounds.width })
        };
        let (first, last) = (-2, INSIDE + 1);
        let inside = (0..INSIDE).flat_map(|row| (0..INSIDE).map(move |col| (row, col)));
        let rim = (first..last).flat_map(|line| [(first, line), (line, last), (last, line + 1), (line + 1, first)]);
        Self { inside: inside.map(at).collect(), rim: rim.map(at).collect() }
    }
}

impl Look {
    /// In the last frame. `None` if the frames come without pixels.
    pub fn of(camera: &CameraWatch, bounds: Bounds) -> Option<Self> {
        camera.has_pixels().then(|| Self {
            bounds,
            shown: Samples::of(bounds, |point| camera.colour(point)),
            bench: Samples::of(bounds, |point| camera.earlier_colour(point)),
        })
    }

    pub fn colours(&self) -> impl Iterator<Item = Colour> {
        self.shown.inside.iter().flatten().copied()
    }

    /// Those of the box that are not common around it.
    pub fn own_colours(&self) -> Vec<Colour> {
        let is_own =
            |colour: &Colour| share_that(&self.shown.rim, |_, around| is_same(Some(*colour), around)) < COMMON_SHARE;
        self.colours().filter(is_own).collect()
    }

    /// What has become of the place whose look this is.
    pub fn place_now(&self, camera: &CameraWatch) -> Place {
        let now = Samples::of(self.bounds, |point| camera.colour(point));
        if share_that(&now.inside, |at, colour| is_same(self.shown.inside[at], colour)) >= SAME_SHARE {
            return Place::Unchanged;
        }
        let is_as_before =
            |at: usize, colour| is_same(self.shown.rim[at], colour) || is_same(self.bench.rim[at], colour);
        // The bench's known colours, at those points of the rim that still show them.
        let still_shown = |(known, now): (&Option<Colour>, &Option<Colour>)| {
            known.filter(|_| now.is_some_and(|it| is_same(*known, it)))
        };
        let plain_rim: Vec<Option<Colour>> = self.bench.rim.iter().zip(&now.rim).map(still_shown).collect();
        // What was under the object has not been seen if the object has been there from the start.
        let is_bench = |at: usize, colour| {
            let was_the_object = self.bench.inside[at].is_some_and(|it| is_same(self.shown.inside[at], it));
            plain_rim.iter().filter(|it| is_same_surface(**it, colour)).count() >= FEWEST_ON_THE_RIM
                || !was_the_object && is_same_surface(self.bench.inside[at], colour)
        };
        let is_vacant =
            share_that(&now.rim, is_as_before) >= PLAIN_SHARE && share_that(&now.inside, is_bench) >= EMPTY_SHARE;
        if is_vacant { Place::Vacant } else { Place::Hidden }
    }

    /// Whether the middle of a box is all of one colour, so that nothing lies there.
    pub fn is_plain(camera: &CameraWatch, bounds: Bounds) -> bool {
        let middle = Bounds { height: 0.7 * bounds.height, width: 0.7 * bounds.width, ..bounds };
        let Some(look) = Self::of(camera, middle) else { return false };
        let is_everywhere = |known: &Option<Colour>| share_that(&look.shown.inside, |_, it| is_same(*known, it)) == 1.0;
        look.shown.inside.iter().any(is_everywhere)
    }

    /// How much of a box shows the bench. With no pixels, nothing says otherwise.
    pub fn bare_share(camera: &CameraWatch, bounds: Bounds) -> f32 {
        Self::of(camera, bounds).map_or(1.0, |Self { shown, bench, .. }| {
            share_that(&shown.inside, |at, colour| is_same_surface(bench.inside[at], colour))
        })
    }
}

fn is_same(known: Option<Colour>, colour: Colour) -> bool {
    known.is_some_and(|known| difference(known, colour) <= SAME_LEVELS)
}

fn is_same_surface(known: Option<Colour>, colour: Colour) -> bool {
    let brightness = |it: Colour| it.iter().sum::<f32>().max(1.0);
    let has_its_tint = |known: Colour| {
        difference(known, colour.map(|level| level * brightness(known) / brightness(colour))) <= SAME_TINT_LEVELS
    };
    is_same(known, colour) && known.is_some_and(has_its_tint)
}

/// Of the points that are in the picture. It is 0 if most are not.
fn share_that(colours: &[Option<Colour>], test: impl Fn(usize, Colour) -> bool) -> f32 {
    let in_view = colours.iter().flatten().count();
    if 2 * in_view < colours.len() {
        return 0.0;
    }
    let passing = colours.iter().enumerate().filter(|(at, colour)| colour.is_some_and(|it| test(*at, it)));
    passing.count() as f32 / in_view as f32
}
