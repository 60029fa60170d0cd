//! What goes into a layer and comes out of it.

use crate::{band::Band, block::Aligned};

/// The pixels of zeros on each side. They spare a 3x3 window any test for the edge.
pub const BORDER: usize = 1;

/// A picture with any number of channels. A pixel's channels lie side by side.
pub struct Features {
    height: usize,
    width: usize,
    channels: usize,
    /// [row, column, channel], with the border.
    values: Aligned,
}

impl Features {
    pub fn zeros(height: usize, width: usize, channels: usize) -> Self {
        let values = Aligned::zeros((height + 2 * BORDER) * (width + 2 * BORDER) * channels);
        Self { height, width, channels, values }
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn channels(&self) -> usize {
        self.channels
    }

    pub fn pixel(&self, row: usize, col: usize) -> &[f32] {
        &self.values[self.offset(row + BORDER, col + BORDER)..][..self.channels]
    }

    /// As [column, channel].
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[self.offset(row + BORDER, BORDER)..][..self.width * self.channels]
    }

    /// As [column, channel].
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let start = self.offset(row + BORDER, BORDER);
        &mut self.values[start..][..self.width * self.channels]
    }

    pub fn add(&mut self, other: &Self) {
        assert_eq!([other.height, other.width, other.channels], [self.height, self.width, self.channels]);
        for (value, added) in self.values.iter_mut().zip(other.values.iter()) {
            *value += added;
        }
    }

    /// Adds each pixel of `coarse`, which has half the size rounded up, to the four that it covers.
    pub fn add_doubled(&mut self, coarse: &Self) {
        let halved = [self.height.div_ceil(2), self.width.div_ceil(2), self.channels];
        assert_eq!([coarse.height, coarse.width, coarse.channels], halved);
        for row in 0..self.height {
            for (col, pixel) in self.row_mut(row).chunks_exact_mut(coarse.channels).enumerate() {
                for (value, added) in pixel.iter_mut().zip(coarse.pixel(row / 2, col / 2)) {
                    *value += added;
                }
            }
        }
    }

    /// Each has this many rows, but for the last.
    pub(crate) fn bands(&mut self, rows: usize) -> Vec<Band<'_>> {
        let Self { height, width, channels, .. } = *self;
        let (start, row_stride) = (self.offset(BORDER, BORDER), self.offset(1, 0));
        let chunks = self.values[start..].chunks_mut(rows * row_stride);
        let band =
            |(first, values)| Band { rows: first..height.min(first + rows), width, channels, row_stride, values };
        (0..height).step_by(rows).zip(chunks).map(band).collect()
    }

    /// Where a pixel starts in [`Self::with_border`]. The row and the column count from the border's corner.
    pub(crate) fn offset(&self, row: usize, col: usize) -> usize {
        (row * (self.width + 2 * BORDER) + col) * self.channels
    }

    pub(crate) fn with_border(&self) -> &Aligned {
        &self.values
    }
}
