//! A frame at low resolution, which is all that the tracker reads of pixels.

use crate::geometry::{Bounds, Point};

/// A frame is shrunk by a whole factor until its longer side is no more than this.
const MAX_SIDE: usize = 160;

/// Red, green and blue, from 0 to 255.
pub type Colour = [f32; 3];

/// The largest difference in any channel.
pub fn difference(a: Colour, b: Colour) -> f32 {
    (a[0] - b[0]).abs().max((a[1] - b[1]).abs()).max((a[2] - b[2]).abs())
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thumbnail {
    pub(super) width: usize,
    pub(super) height: usize,
    /// The frame's pixels to one of these, along a side.
    pub(super) factor: f32,
    /// Row by row.
    pub(super) colours: Vec<Colour>,
    /// The part that is not black padding, in the frame's pixels.
    pub(super) content: Bounds,
}

impl Thumbnail {
    /// `rgb` has three bytes a pixel, row by row.
    pub fn new(rgb: &[u8], frame_width: usize) -> Self {
        let frame_height = rgb.len() / (3 * frame_width);
        let factor = frame_width.max(frame_height).div_ceil(MAX_SIDE).min(frame_width.min(frame_height)).max(1);
        let (width, height) = (frame_width / factor, frame_height / factor);
        let weight = 1.0 / (factor * factor) as f32;
        let mut colours = vec![Colour::default(); width * height];
        for (row, line) in rgb.chunks_exact(3 * frame_width).take(height * factor).enumerate() {
            for (sum, block) in colours[row / factor * width..][..width].iter_mut().zip(line.chunks_exact(3 * factor)) {
                for pixel in block.as_chunks::<3>().0 {
                    *sum = std::array::from_fn(|channel| sum[channel] + f32::from(pixel[channel]) * weight);
                }
            }
        }
        let whole = Bounds { centre: Point::default(), height: 0.0, width: 0.0 };
        let mut thumbnail = Self { width, height, factor: factor as f32, colours, content: whole };
        thumbnail.content = thumbnail.without_padding();
        thumbnail
    }

    /// It is found from the pixels, as a recorded frame comes with its padding and no word of it.
    fn without_padding(&self) -> Bounds {
        let is_black = |row: usize, col: usize| self.colours[row * self.width + col] == Colour::default();
        let top = (0..self.height / 2).take_while(|&row| (0..self.width).all(|col| is_black(row, col))).count();
        let left = (0..self.width / 2).take_while(|&col| (0..self.height).all(|row| is_black(row, col))).count();
        // The line at the padding's edge may be half black.
        let inner = |side: usize, padding: usize| side.saturating_sub(2 * (padding + 1)) as f32 * self.factor;
        let centre = Point { row: (self.height - 1) as f32 / 2.0, col: (self.width - 1) as f32 / 2.0 };
        Bounds { centre: self.to_frame(centre), height: inner(self.height, top), width: inner(self.width, left) }
    }

    pub(super) fn to_frame(&self, point: Point) -> Point {
        point * self.factor + self.half_block()
    }

    /// Where the frame has the pixel at this place in `colours`.
    pub(super) fn point_at(&self, at: usize) -> Point {
        self.to_frame(Point { row: (at / self.width) as f32, col: (at % self.width) as f32 })
    }

    pub(super) fn to_own(&self, point: Point) -> Point {
        (point - self.half_block()) * (1.0 / self.factor)
    }

    fn half_block(&self) -> Point {
        Point { row: (self.factor - 1.0) / 2.0, col: (self.factor - 1.0) / 2.0 }
    }

    /// At a point of the frame. `None` outside the picture.
    pub fn colour(&self, point: Point) -> Option<Colour> {
        if !self.content.contains(point) {
            return None;
        }
        let Point { row, col } = self.to_own(point);
        let (at, down, right) = (row as usize * self.width + col as usize, row.fract(), col.fract());
        let mix = |a: Colour, b: Colour, share: f32| std::array::from_fn(|it| a[it] + (b[it] - a[it]) * share);
        let across = |at: usize| Some(mix(*self.colours.get(at)?, *self.colours.get(at + 1)?, right));
        Some(mix(across(at)?, across(at + self.width)?, down))
    }

    /// The pixels that are not padding, with their places in `colours`.
    pub(super) fn pixels(&self) -> impl Iterator<Item = (usize, Colour)> {
        let margin = |side: usize, content: f32| (side - (content / self.factor) as usize) / 2;
        let (top, left) = (margin(self.height, self.content.height), margin(self.width, self.content.width));
        let places =
            (top..self.height - top).flat_map(move |row| row * self.width + left..(row + 1) * self.width - left);
        places.map(|at| (at, self.colours[at]))
    }

    pub(super) fn greys(&self) -> Vec<f32> {
        self.colours.iter().map(|[red, green, blue]| (red + green + blue) / 3.0).collect()
    }
}
