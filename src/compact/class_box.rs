//! A box, and the four numbers by which the network gives it.

use crate::layout::STRIDE;

/// In pixels. Whole numbers are pixels' centres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassBox {
    /// An index into the network's classes.
    pub class: usize,
    pub row: f32,
    pub col: f32,
    pub height: f32,
    pub width: f32,
}

impl ClassBox {
    /// What the network gives for this box at a cell: the centre's offset in cells, and the logarithms of the sides.
    pub fn shape_at(&self, [row, col]: [usize; 2]) -> [f32; 4] {
        let side = |pixels: f32| (pixels.max(1.0) / STRIDE).ln();
        [self.row / STRIDE - row as f32, self.col / STRIDE - col as f32, side(self.height), side(self.width)]
    }

    pub fn from_cell(class: usize, [row, col]: [usize; 2], [down, right, height, width]: [f32; 4]) -> Self {
        let side = |log: f32| log.min(7.0).exp() * STRIDE;
        Self {
            class,
            row: (row as f32 + down) * STRIDE,
            col: (col as f32 + right) * STRIDE,
            height: side(height),
            width: side(width),
        }
    }
}
