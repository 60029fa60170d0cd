//! A 3x3 convolution by Winograd's F(4x4, 3x3), which takes 36 products for a tile of 16 outputs in place of 144.
//!
//! A tile's 6x6 inputs are transformed to 36 points. Each point is a 1x1 convolution of its own. The 36 products are
//! then transformed to the outputs.

mod tile;
mod transforms;

use std::cell::RefCell;

use fearless_simd::{Simd, SimdBase};
use tile::Tile;
use transforms::{INPUTS, OUTPUTS};

use crate::{
    band::Band,
    block::{Aligned, Block, LANES, Vector, load, store},
    features::Features,
    filters::{Activation, Filters},
    product::{NARROW, WIDE, accumulate, group_size},
};

const POINTS: usize = INPUTS * INPUTS;
/// The tiles that share one pass over the weights. Their points must fit the second-level cache.
const BATCH: usize = 16;

thread_local! {
    /// Room for a batch's points and products. All layers share it, so that it stays in the cache.
    pub static SCRATCH: RefCell<Aligned> = RefCell::new(Aligned::zeros(0));
}

pub struct Winograd {
    dilation: usize,
    inputs: usize,
    weights: Aligned,
    biases: Aligned,
    activation: Activation,
}

impl Winograd {
    pub fn new(filters: &Filters, dilation: usize) -> Self {
        assert!(filters.inputs.is_multiple_of(LANES), "{} inputs are not whole blocks", filters.inputs);
        Self {
            dilation,
            inputs: filters.inputs,
            weights: filters.packed(POINTS, transforms::of_kernel),
            biases: filters.padded_biases(),
            activation: filters.activation,
        }
    }

    /// At least `rows`, and such that no tile lies across two bands.
    pub fn rows_of_a_band(&self, rows: usize) -> usize {
        rows.next_multiple_of(OUTPUTS * self.dilation)
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &Features, scratch: &mut Aligned, output: &mut Band) {
        let (points_len, products_len) = (BATCH * POINTS * self.inputs, BATCH * POINTS * LANES);
        if scratch.len() < points_len + products_len {
            *scratch = Aligned::zeros(points_len + products_len);
        }
        // The points are [tile, point, input]. The products are [tile, point], for one block of outputs.
        let (points, products) = scratch.split_at_mut(points_len);
        let products: &mut [Block] = products.as_chunks_mut().0;
        for batch in Tile::all(&output.rows, [input.height(), input.width()], self.dilation).chunks(BATCH) {
            for (tile, points) in batch.iter().zip(points.chunks_exact_mut(POINTS * self.inputs)) {
                read_tile(simd, input, tile, points.as_chunks_mut().0);
            }
            for block in 0..self.biases.len() / LANES {
                self.multiply(simd, points, block, &mut products[..batch.len() * POINTS]);
                for (tile, products) in batch.iter().zip(products.as_chunks().0) {
                    self.write_tile(simd, products, tile, block, output);
                }
            }
        }
    }

    /// The products of every tile of a batch, for one block of outputs.
    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, points: &[f32], block: usize, products: &mut [Block]) {
        let tiles = products.len() / POINTS;
        for point in 0..POINTS {
            let weights = &self.weights.blocks()[(block * POINTS + point) * self.inputs..][..self.inputs];
            let mut tile = 0;
            while tile < tiles {
                let first = tile * POINTS + point;
                let (points, products) = (&points[first * self.inputs..], &mut products[first..]);
                let size = group_size(tiles - tile);
                match size {
                    WIDE => multiply_group::<S, WIDE>(simd, points, weights, products),
                    NARROW => multiply_group::<S, NARROW>(simd, points, weights, products),
                    _ => multiply_group::<S, 1>(simd, points, weights, products),
                }
                tile += size;
            }
        }
    }

    /// Turns a tile's products into one block of its outputs.
    #[inline(always)]
    fn write_tile<S: Simd>(&self, simd: S, products: &[Block; POINTS], tile: &Tile, block: usize, output: &mut Band) {
        let zero = Vector::splat(simd, 0.0);
        let mut columns = [[zero; OUTPUTS]; INPUTS];
        for col in 0..INPUTS {
            let mut column = [zero; INPUTS];
            for row in 0..INPUTS {
                column[row] = load(simd, &products[row * INPUTS + col]);
            }
            columns[col] = transforms::of_products(column);
        }

        let bias = load(simd, &self.biases.blocks()[block]);
        let blocks = output.channels / LANES;
        for down in 0..OUTPUTS {
            let Some(row) = tile.rows.output(down) else { break };
            let outputs = output.row_mut(row);
            let sums = transforms::of_products(row_of(&columns, down));
            for (right, sum) in sums.iter().enumerate() {
                if let Some(col) = tile.cols.output(right) {
                    store(self.activation.apply(*sum + bias), &mut outputs[col * blocks + block]);
                }
            }
        }
    }
}

/// Turns a tile's inputs into its `points`, as [point, block of inputs].
#[inline(always)]
fn read_tile<S: Simd>(simd: S, input: &Features, tile: &Tile, points: &mut [Block]) {
    let (values, blocks) = (input.with_border().blocks(), input.channels() / LANES);
    let row_starts = tile.rows.inputs().map(|row| input.offset(row, 0) / LANES);
    let col_starts = tile.cols.inputs().map(|col| col * blocks);
    let zero = Vector::splat(simd, 0.0);
    let mut columns = [[zero; INPUTS]; INPUTS];
    for block in 0..blocks {
        for col in 0..INPUTS {
            let mut column = [zero; INPUTS];
            for row in 0..INPUTS {
                column[row] = load(simd, &values[row_starts[row] + col_starts[col] + block]);
            }
            columns[col] = transforms::of_inputs(column);
        }
        for row in 0..INPUTS {
            for (col, point) in transforms::of_inputs(row_of(&columns, row)).into_iter().enumerate() {
                store(point, &mut points[(row * INPUTS + col) * blocks + block]);
            }
        }
    }
}

/// One point's products, for `TILES` tiles. `points` and `products` start at that point of the first of them.
#[inline(always)]
fn multiply_group<S: Simd, const TILES: usize>(simd: S, points: &[f32], weights: &[Block], products: &mut [Block]) {
    let mut sums = [Vector::splat(simd, 0.0); TILES];
    accumulate(simd, &mut sums, points, POINTS * weights.len(), weights);
    for (tile, sum) in sums.into_iter().enumerate() {
        store(sum, &mut products[tile * POINTS]);
    }
}

#[inline(always)]
fn row_of<S: Simd, const ROWS: usize>(columns: &[[Vector<S>; ROWS]; INPUTS], row: usize) -> [Vector<S>; INPUTS] {
    let [a, b, c, d, e, f] = columns;
    [a[row], b[row], c[row], d[row], e[row], f[row]]
}
