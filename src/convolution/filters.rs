//! What a layer computes.

use fearless_simd::{Simd, SimdFloat};

use crate::block::{Aligned, LANES, Vector};

/// The pixels that one output reads. Those beyond the edge are zeros.
#[derive(Clone, Copy, Debug)]
pub enum Window {
    /// 1x1.
    Point,
    /// 3x3, at every second pixel.
    Halving,
    /// 3x3, at every pixel, with its taps `dilation` apart. The inputs must be a multiple of 16.
    Around { dilation: usize },
}

impl Window {
    pub fn side(self) -> usize {
        match self {
            Self::Point => 1,
            Self::Halving | Self::Around { .. } => 3,
        }
    }

    pub(crate) fn stride(self) -> usize {
        match self {
            Self::Point | Self::Around { .. } => 1,
            Self::Halving => 2,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    Linear,
    Relu,
}

impl Activation {
    #[inline(always)]
    pub(crate) fn apply<S: Simd>(self, sum: Vector<S>) -> Vector<S> {
        match self {
            Self::Linear => sum,
            Self::Relu => sum.max(0.0),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Filters {
    pub window: Window,
    pub inputs: usize,
    /// [output, input, row, column], as in PyTorch.
    pub weights: Vec<f32>,
    /// One for each output.
    pub biases: Vec<f32>,
    pub activation: Activation,
}

impl Filters {
    /// The outputs, rounded up to whole blocks.
    pub(crate) fn padded_outputs(&self) -> usize {
        self.biases.len().next_multiple_of(LANES)
    }

    pub(crate) fn padded_biases(&self) -> Aligned {
        let mut padded = Aligned::zeros(self.padded_outputs());
        padded[..self.biases.len()].copy_from_slice(&self.biases);
        padded
    }

    /// The weights in the order that a layer reads them: [block of outputs, tap, input, output within the block].
    /// `to_taps` maps the weights between one input and one output to the `taps` numbers that are stored for them.
    pub(crate) fn packed(&self, taps: usize, to_taps: impl Fn(&[f32]) -> Vec<f32>) -> Aligned {
        let mut packed = Aligned::zeros(self.padded_outputs() * taps * self.inputs);
        for (pair, kernel) in self.weights.chunks_exact(self.window.side().pow(2)).enumerate() {
            let (output, input) = (pair / self.inputs, pair % self.inputs);
            for (tap, weight) in to_taps(kernel).into_iter().enumerate() {
                packed.blocks_mut()[(output / LANES * taps + tap) * self.inputs + input][output % LANES] = weight;
            }
        }
        packed
    }
}
