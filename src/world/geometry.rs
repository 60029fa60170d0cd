//! Points and boxes in the policy's image frame, and the hand's pose.

use std::{fmt, ops};

use serde::{Deserialize, Serialize};

/// GAMMA's hit radius: two cited points that are this near mean the same object.
pub const SAME_OBJECT_PX: f32 = 14.0;

/// A point as lines and subgoals cite it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pixel {
    pub row: i32,
    pub col: i32,
}

impl Pixel {
    pub fn distance(self, other: Self) -> f32 {
        Point::from(self).distance(other.into())
    }
}

impl fmt::Display for Pixel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}, {}>", self.row, self.col)
    }
}

/// A point or an offset, as measured. Whole numbers are pixels' centres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub row: f32,
    pub col: f32,
}

impl Point {
    pub fn length(self) -> f32 {
        // Not `hypot`: a square root is rounded the same way on every machine.
        (self.row * self.row + self.col * self.col).sqrt()
    }

    pub fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }

    pub fn dot(self, other: Self) -> f32 {
        self.row * other.row + self.col * other.col
    }
}

impl From<Pixel> for Point {
    fn from(pixel: Pixel) -> Self {
        Self { row: pixel.row as f32, col: pixel.col as f32 }
    }
}

impl From<Point> for Pixel {
    fn from(point: Point) -> Self {
        Self { row: point.row.round() as i32, col: point.col.round() as i32 }
    }
}

impl ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { row: self.row + other.row, col: self.col + other.col }
    }
}

impl ops::Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { row: self.row - other.row, col: self.col - other.col }
    }
}

impl ops::Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { row: self.row * factor, col: self.col * factor }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub centre: Point,
    pub height: f32,
    pub width: f32,
}

impl Bounds {
    pub fn area(self) -> f32 {
        self.height * self.width
    }

    pub fn longer_side(self) -> f32 {
        self.height.max(self.width)
    }

    pub fn shorter_side(self) -> f32 {
        self.height.min(self.width)
    }

    /// The side of a square of its area. A long, thin object is no larger for its length.
    pub fn mean_side(self) -> f32 {
        self.area().sqrt().max(1.0)
    }

    pub fn top(self) -> f32 {
        self.centre.row - self.height / 2.0
    }

    pub fn bottom(self) -> f32 {
        self.centre.row + self.height / 2.0
    }

    pub fn at(self, centre: Point) -> Self {
        Self { centre, ..self }
    }

    /// How far a box has surely gone: along each axis, only as far as both of its edges have.
    ///
    /// Its centre also moves when the object is partly hidden, turns, or comes nearer. This does not.
    pub fn shift_to(self, later: Self) -> Point {
        let offset = later.centre - self.centre;
        let firm = |offset: f32, growth: f32| (offset.abs() - growth.abs() / 2.0).max(0.0).copysign(offset);
        Point { row: firm(offset.row, later.height - self.height), col: firm(offset.col, later.width - self.width) }
    }

    /// The distance between the edges of two boxes. It is 0 if they touch or overlap.
    pub fn gap(self, other: Self) -> f32 {
        Self { height: self.height + other.height, width: self.width + other.width, ..self }.distance(other.centre)
    }

    /// The share of this box that lies in the other.
    pub fn share_within(self, other: Self) -> f32 {
        let offset = other.centre - self.centre;
        let common = |offset: f32, ours: f32, theirs: f32| {
            ((ours + theirs) / 2.0 - offset.abs()).clamp(0.0, ours.min(theirs).max(0.0))
        };
        common(offset.row, self.height, other.height) * common(offset.col, self.width, other.width)
            / self.area().max(1.0)
    }

    /// Whether both are most likely boxes of one thing, as each lies mostly within the other.
    pub fn is_same_box(self, other: Self) -> bool {
        const SAME_BOX_SHARE: f32 = 0.75;
        self.share_within(other).min(other.share_within(self)) >= SAME_BOX_SHARE
    }

    /// The least box that has both in it.
    pub fn around(self, other: Self) -> Self {
        let span = |ours: f32, our_side: f32, theirs: f32, their_side: f32| {
            let first = (ours - our_side / 2.0).min(theirs - their_side / 2.0);
            let last = (ours + our_side / 2.0).max(theirs + their_side / 2.0);
            (first.midpoint(last), last - first)
        };
        let (row, height) = span(self.centre.row, self.height, other.centre.row, other.height);
        let (col, width) = span(self.centre.col, self.width, other.centre.col, other.width);
        Self { centre: Point { row, col }, height, width }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { height: self.height + 2.0 * margin, width: self.width + 2.0 * margin, ..self }
    }

    /// 0 inside the box.
    pub fn distance(self, point: Point) -> f32 {
        let offset = point - self.centre;
        let outside = |offset: f32, side: f32| (offset.abs() - side / 2.0).max(0.0);
        Point { row: outside(offset.row, self.height), col: outside(offset.col, self.width) }.length()
    }

    pub fn contains(self, point: Point) -> bool {
        self.encloses(Self { centre: point, height: 0.0, width: 0.0 })
    }

    pub fn encloses(self, other: Self) -> bool {
        let offset = other.centre - self.centre;
        2.0 * offset.row.abs() + other.height <= self.height && 2.0 * offset.col.abs() + other.width <= self.width
    }
}

/// A shift, a turn and a zoom of the picture, as a small motion of the camera makes them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Similarity {
    /// The turn's cosine and sine, each times the zoom.
    cos: f32,
    sin: f32,
    shift: Point,
}

impl Similarity {
    pub const IDENTITY: Self = Self { cos: 1.0, sin: 0.0, shift: Point { row: 0.0, col: 0.0 } };

    pub fn shift(shift: Point) -> Self {
        Self { shift, ..Self::IDENTITY }
    }

    /// The one that takes each pair's first point nearest to its second. It needs two pairs that lie apart.
    pub fn fit(pairs: &[(Point, Point)]) -> Option<Self> {
        let mean = |point: fn(&(Point, Point)) -> Point| {
            pairs.iter().map(point).fold(Point::default(), ops::Add::add) * (1.0 / pairs.len() as f32)
        };
        let (from_centre, to_centre) = (mean(|pair| pair.0), mean(|pair| pair.1));
        let (mut along, mut across, mut spread) = (0.0, 0.0, 0.0);
        for &(from, to) in pairs {
            let (from, to) = (from - from_centre, to - to_centre);
            along += from.dot(to);
            across += from.row * to.col - from.col * to.row;
            spread += from.dot(from);
        }
        if spread < 1.0 {
            return None;
        }
        let turn = Self { cos: along / spread, sin: across / spread, shift: Point::default() };
        Some(Self { shift: to_centre - turn.point(from_centre), ..turn })
    }

    pub fn zoom(self) -> f32 {
        Point { row: self.cos, col: self.sin }.length()
    }

    pub fn point(self, Point { row, col }: Point) -> Point {
        Point { row: self.cos * row - self.sin * col, col: self.sin * row + self.cos * col } + self.shift
    }

    pub fn bounds(self, Bounds { centre, height, width }: Bounds) -> Bounds {
        Bounds { centre: self.point(centre), height: height * self.zoom(), width: width * self.zoom() }
    }

    /// This, and then another.
    pub fn then(self, next: Self) -> Self {
        let (cos, sin) = (next.cos * self.cos - next.sin * self.sin, next.sin * self.cos + next.cos * self.sin);
        Self { cos, sin, shift: next.point(self.shift) }
    }

    pub fn inverse(self) -> Self {
        let square = self.cos * self.cos + self.sin * self.sin;
        let turn = Self { cos: self.cos / square, sin: -self.sin / square, shift: Point::default() };
        Self { shift: turn.point(self.shift) * -1.0, ..turn }
    }
}

/// An outline, as the row and the column of each corner in turn.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Polygon(pub Vec<[f32; 2]>);

impl Polygon {
    /// A line from a point inside to the right crosses the outline an odd number of times.
    pub fn contains(&self, point: Point) -> bool {
        let crosses = |&(&[row, col], &[next_row, next_col]): &(&[f32; 2], &[f32; 2])| {
            let spans_its_row = (row > point.row) != (next_row > point.row);
            spans_its_row && point.col < col + (next_col - col) * (point.row - row) / (next_row - row)
        };
        self.0.iter().zip(self.0.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
    }

    /// Whether it has an inside, as corners on one line do not.
    pub fn has_area(&self) -> bool {
        let Some(&[row, col]) = self.0.first() else { return false };
        let turn =
            |pair: &[[f32; 2]]| (pair[0][0] - row) * (pair[1][1] - col) - (pair[0][1] - col) * (pair[1][0] - row);
        self.0.as_flattened().iter().all(|it| it.is_finite()) && self.0.windows(2).any(|pair| turn(pair).abs() > 1.0)
    }
}

/// `geometry_msgs/Pose`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: Position,
    pub orientation: Quaternion,
}

impl Pose {
    pub fn is_finite(&self) -> bool {
        let (at, turn) = (self.position, self.orientation);
        [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w].iter().all(|value| value.is_finite())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quaternion {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub w: f64,
}

/// The item with the least `distance`. The first wins a tie.
pub fn nearest<T>(items: impl IntoIterator<Item = T>, distance: impl Fn(&T) -> f32) -> Option<T> {
    items.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
