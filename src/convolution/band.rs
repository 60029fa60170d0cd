//! Some rows of a layer's output, which one core fills.

use std::ops::Range;

use crate::block::Block;

pub struct Band<'a> {
    /// Counted in the whole output.
    pub rows: Range<usize>,
    pub width: usize,
    pub channels: usize,
    /// From one row's start in `values` to the next, as a border lies between them.
    pub row_stride: usize,
    /// [row, column, channel].
    pub values: &'a mut [f32],
}

impl Band<'_> {
    /// As [column, block of channels].
    pub fn row_mut(&mut self, row: usize) -> &mut [Block] {
        let start = (row - self.rows.start) * self.row_stride;
        self.values[start..][..self.width * self.channels].as_chunks_mut().0
    }
}
