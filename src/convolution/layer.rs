//! A convolution whose weights are laid out for the method that suits its window.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::{
    direct::Direct,
    features::Features,
    filters::{Filters, Window},
    winograd::{SCRATCH, Winograd},
};

/// The most cores that share a layer. A smaller band would cost more to hand over than to compute.
const BANDS: usize = 4;

pub struct Layer {
    inputs: usize,
    stride: usize,
    method: Method,
    /// Kept from one picture to the next, as clearing fresh memory would add a tenth to the time.
    output: Features,
}

enum Method {
    Direct(Direct),
    Winograd(Winograd),
}

impl Layer {
    pub fn new(filters: &Filters) -> Self {
        let &Filters { window, inputs, .. } = filters;
        assert_eq!(filters.weights.len(), filters.biases.len() * inputs * window.side().pow(2));
        let method = match window {
            Window::Point | Window::Halving => Method::Direct(Direct::new(filters)),
            Window::Around { dilation } => Method::Winograd(Winograd::new(filters, dilation)),
        };
        Self { inputs, stride: window.stride(), method, output: Features::zeros(0, 0, filters.padded_outputs()) }
    }

    /// Channels of zeros fill the outputs up to a multiple of 16.
    pub fn apply(&mut self, input: &Features) -> &mut Features {
        self.apply_with(Level::new(), input)
    }

    pub(crate) fn apply_with(&mut self, instructions: Level, input: &Features) -> &mut Features {
        assert_eq!(input.channels(), self.inputs);
        let output = &mut self.output;
        let (height, width) = (input.height().div_ceil(self.stride), input.width().div_ceil(self.stride));
        if (output.height(), output.width()) != (height, width) {
            *output = Features::zeros(height, width, output.channels());
        }
        let rows = height.div_ceil(BANDS).max(1);
        match &self.method {
            Method::Direct(direct) => output.bands(rows).into_par_iter().for_each(|mut band| {
                dispatch!(instructions, simd => direct.apply(simd, input, &mut band));
            }),
            Method::Winograd(winograd) => {
                output.bands(winograd.rows_of_a_band(rows)).into_par_iter().for_each(|mut band| {
                    SCRATCH.with_borrow_mut(|scratch| {
                        dispatch!(instructions, simd => winograd.apply(simd, input, scratch, &mut band));
                    });
                });
            }
        }
        output
    }
}
