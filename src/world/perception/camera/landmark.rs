//! A small patch of the background, and finding it again. Places are in a thumbnail's pixels.

use crate::geometry::Point;

const RADIUS: usize = 4;
const SIDE: usize = 2 * RADIUS + 1;
const AREA: usize = SIDE * SIDE;
/// The least mean square of a patch's gradient, in its weakest direction. Along a plain edge a patch could slide.
const MIN_TEXTURE: f32 = 1.5;
/// A patch is found where it correlates this well, whatever the brightness.
const MIN_CORRELATION: f32 = 0.8;

/// A thumbnail's brightness, row by row.
pub struct Greys {
    pub levels: Vec<f32>,
    pub width: usize,
}

impl Greys {
    fn height(&self) -> usize {
        self.levels.len() / self.width
    }

    /// The rows of the patch around a pixel that is at least `RADIUS` from the border.
    fn rows(&self, row: usize, col: usize) -> impl Iterator<Item = &[f32]> {
        (row - RADIUS..=row + RADIUS).map(move |row| &self.levels[row * self.width + col - RADIUS..][..SIDE])
    }

    /// The smaller eigenvalue of the gradients around a pixel, as in Shi and Tomasi's "Good features to track".
    fn texture(&self, row: usize, col: usize) -> f32 {
        let (mut down, mut right, mut both) = (0.0, 0.0, 0.0);
        for at in (row - RADIUS + 1..row + RADIUS)
            .flat_map(|row| row * self.width + col - RADIUS + 1..row * self.width + col + RADIUS)
        {
            let by_row = (self.levels[at + self.width] - self.levels[at - self.width]) / 2.0;
            let by_col = (self.levels[at + 1] - self.levels[at - 1]) / 2.0;
            down += by_row * by_row;
            right += by_col * by_col;
            both += by_row * by_col;
        }
        let spread = Point { row: (down - right) / 2.0, col: both }.length();
        ((down + right) / 2.0 - spread) / ((SIDE - 2) * (SIDE - 2)) as f32
    }
}

pub struct Landmark {
    pub place: Point,
    /// Its levels, with a mean of 0 and a length of 1.
    pattern: [f32; AREA],
}

impl Landmark {
    /// How far from its place it reaches.
    pub const REACH: f32 = RADIUS as f32 + 1.0;

    /// The best of these pixels, if any has enough texture.
    pub fn best_of(greys: &Greys, pixels: impl Iterator<Item = (usize, usize)>) -> Option<Self> {
        let textures = pixels.map(|(row, col)| (greys.texture(row, col), row, col));
        let (_, row, col) = textures.filter(|it| it.0 >= MIN_TEXTURE).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let levels: [f32; AREA] = greys.rows(row, col).flatten().copied().collect::<Vec<_>>().try_into().ok()?;
        let mean = levels.iter().sum::<f32>() / AREA as f32;
        let length = levels.iter().map(|level| (level - mean) * (level - mean)).sum::<f32>().sqrt();
        let place = Point { row: row as f32, col: col as f32 };
        Some(Self { place, pattern: levels.map(|level| (level - mean) / length) })
    }

    /// Where it is, to a fraction of a pixel, if it is within `reach` pixels of `expected`.
    pub fn find(&self, greys: &Greys, expected: Point, reach: usize) -> Option<Point> {
        let span = |centre: f32, side: usize| {
            let centre = centre.round() as isize;
            let last = side as isize - RADIUS as isize - 2;
            ((centre - reach as isize).max(RADIUS as isize + 1)..=(centre + reach as isize).min(last))
                .map(|at| at as usize)
        };
        let pixels = span(expected.row, greys.height())
            .flat_map(|row| span(expected.col, greys.width).map(move |col| (row, col)));
        let scores = pixels.map(|(row, col)| (self.correlation(greys, row, col), row, col));
        let (peak, row, col) = scores.filter(|it| it.0 >= MIN_CORRELATION).max_by(|a, b| a.0.total_cmp(&b.0))?;
        // The top of the parabola through the peak and its two neighbours.
        let refine = |before: f32, after: f32| {
            let bend = 2.0 * peak - before - after;
            if bend > f32::EPSILON { (0.5 * (after - before) / bend).clamp(-1.0, 1.0) } else { 0.0 }
        };
        let at = |row, col| self.correlation(greys, row, col);
        Some(Point {
            row: row as f32 + refine(at(row - 1, col), at(row + 1, col)),
            col: col as f32 + refine(at(row, col - 1), at(row, col + 1)),
        })
    }

    fn correlation(&self, greys: &Greys, row: usize, col: usize) -> f32 {
        // A sum for each column lets the compiler do a row at once.
        let (mut products, mut sums, mut squares) = ([0.0; SIDE], [0.0; SIDE], [0.0; SIDE]);
        for (levels, pattern) in greys.rows(row, col).zip(self.pattern.as_chunks::<SIDE>().0) {
            for at in 0..SIDE {
                products[at] += levels[at] * pattern[at];
                sums[at] += levels[at];
                squares[at] += levels[at] * levels[at];
            }
        }
        let [product, sum, square] = [products, sums, squares].map(|columns| columns.iter().sum::<f32>());
        product / (square - sum * sum / AREA as f32).max(1.0).sqrt()
    }
}
