//! Channels are worked on in blocks, each of which fills a cache line.

use std::ops::{Deref, DerefMut};

use fearless_simd::{Simd, f32x16};

/// The channels in a block.
pub const LANES: usize = 16;

pub type Block = [f32; LANES];
/// A block in registers.
pub type Vector<S> = f32x16<S>;

#[inline(always)]
pub fn load<S: Simd>(simd: S, block: &Block) -> Vector<S> {
    simd.load_array_ref_f32x16(block)
}

#[inline(always)]
pub fn store<S: Simd>(vector: Vector<S>, block: &mut Block) {
    vector.simd.store_array_f32x16(vector, block);
}

/// Numbers that start on a cache line, so that no block lies across two.
pub struct Aligned {
    padded: Vec<f32>,
    start: usize,
}

impl Aligned {
    pub fn zeros(len: usize) -> Self {
        let mut padded = vec![0.0; len + LANES];
        let start = padded.as_ptr().align_offset(size_of::<Block>()).min(LANES);
        padded.truncate(start + len);
        Self { padded, start }
    }

    pub fn blocks(&self) -> &[Block] {
        self.as_chunks().0
    }

    pub fn blocks_mut(&mut self) -> &mut [Block] {
        self.as_chunks_mut().0
    }
}

impl Deref for Aligned {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.padded[self.start..]
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.padded[self.start..]
    }
}
