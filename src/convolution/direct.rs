//! A convolution as it is defined, for the windows that Winograd's method does not serve.

use fearless_simd::Simd;

use crate::{
    band::Band,
    block::{Aligned, LANES, load, store},
    features::{BORDER, Features},
    filters::{Activation, Filters, Window},
    product::{NARROW, WIDE, accumulate, group_size},
};

pub struct Direct {
    window: Window,
    weights: Aligned,
    biases: Aligned,
    activation: Activation,
}

impl Direct {
    pub fn new(filters: &Filters) -> Self {
        Self {
            window: filters.window,
            weights: filters.packed(filters.window.side().pow(2), <[f32]>::to_vec),
            biases: filters.padded_biases(),
            activation: filters.activation,
        }
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &Features, output: &mut Band) {
        for row in output.rows.clone() {
            for block in 0..self.biases.len() / LANES {
                let mut col = 0;
                while col < output.width {
                    let pixels = group_size(output.width - col);
                    match pixels {
                        WIDE => self.fill::<S, WIDE>(simd, input, [row, col, block], output),
                        NARROW => self.fill::<S, NARROW>(simd, input, [row, col, block], output),
                        _ => self.fill::<S, 1>(simd, input, [row, col, block], output),
                    }
                    col += pixels;
                }
            }
        }
    }

    /// Computes one block of outputs, for `PIXELS` pixels of a row.
    #[inline(always)]
    fn fill<S: Simd, const PIXELS: usize>(
        &self,
        simd: S,
        input: &Features,
        [row, col, block]: [usize; 3],
        output: &mut Band,
    ) {
        let (side, stride) = (self.window.side(), self.window.stride());
        let (top, left) = (row * stride + BORDER - side / 2, col * stride + BORDER - side / 2);
        // The taps of one row of the window are neighbours in memory, so they are one run of inputs.
        let run = side * input.channels();
        let mut sums = [load(simd, &self.biases.blocks()[block]); PIXELS];
        for down in 0..side {
            let inputs = &input.with_border()[input.offset(top + down, left)..];
            let weights = &self.weights.blocks()[(block * side + down) * run..][..run];
            accumulate(simd, &mut sums, inputs, stride * input.channels(), weights);
        }

        let blocks = output.channels / LANES;
        let outputs = output.row_mut(row);
        for (pixel, sum) in sums.into_iter().enumerate() {
            store(self.activation.apply(sum), &mut outputs[(col + pixel) * blocks + block]);
        }
    }
}
