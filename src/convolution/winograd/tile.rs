//! How a picture is cut into tiles.

use std::ops::Range;

use super::transforms::{INPUTS, OUTPUTS};
use crate::features::BORDER;

/// A tile's rows, or its columns. They lie `dilation` apart, so the tiles of a dilated layer interleave.
#[derive(Clone, Copy)]
pub struct Span {
    first: usize,
    dilation: usize,
    /// The picture's size along this axis.
    len: usize,
}

impl Span {
    fn all(len: usize, dilation: usize) -> impl Iterator<Item = Self> {
        let firsts = (0..len).filter(move |at| at % (OUTPUTS * dilation) < dilation);
        firsts.map(move |first| Self { first, dilation, len })
    }

    /// What it reads, counted from the border. Whatever lies further out reads the border's zeros too.
    pub fn inputs(self) -> [usize; INPUTS] {
        std::array::from_fn(|at| {
            (self.first + BORDER + at * self.dilation).saturating_sub(self.dilation).min(self.len + BORDER)
        })
    }

    /// Where its output with this index goes, unless that is beyond the edge.
    pub fn output(self, index: usize) -> Option<usize> {
        let at = self.first + index * self.dilation;
        (at < self.len).then_some(at)
    }
}

#[derive(Clone, Copy)]
pub struct Tile {
    pub rows: Span,
    pub cols: Span,
}

impl Tile {
    /// Those that start in these rows of the picture.
    pub fn all(band: &Range<usize>, [height, width]: [usize; 2], dilation: usize) -> Vec<Self> {
        let row_of_tiles = |rows| Span::all(width, dilation).map(move |cols| Self { rows, cols });
        Span::all(height, dilation).filter(|rows| band.contains(&rows.first)).flat_map(row_of_tiles).collect()
    }
}
