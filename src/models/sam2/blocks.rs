//! Small layers that SAM 2's parts share. A map is `[batch, rows, cols, channels]`.

use anyhow::Result;
use tch::Tensor;

use crate::{
    checkpoint::Weights,
    layers::{Activation, Linear, Mlp},
};

/// transformers' `Sam2FeedForward`, with two or three layers.
pub fn feed_forward(weights: &Weights, widths: &[i64], activation: Activation) -> Result<Mlp> {
    let names: &[&str] =
        if widths.len() == 3 { &["proj_in", "proj_out"] } else { &["proj_in", "layers.0", "proj_out"] };
    Mlp::load(weights, names, widths, activation)
}

/// A 1x1 convolution, as the linear layer that it is.
pub fn pointwise(weights: &Weights, name: &str, inputs: i64, outputs: i64) -> Result<Linear> {
    let weights = weights.at(name);
    Ok(Linear {
        weight: weights.get("weight", &[outputs, inputs, 1, 1])?.view([outputs, inputs]),
        bias: weights.get("bias", &[outputs])?,
    })
}

/// A convolution with an odd kernel, padded by half of it.
pub struct Conv {
    weight: Tensor,
    bias: Tensor,
    stride: i64,
    groups: i64,
}

impl Conv {
    pub fn load(weights: &Weights, [inputs, outputs]: [i64; 2], kernel: i64, stride: i64, groups: i64) -> Result<Self> {
        let weight = weights.get("weight", &[outputs, inputs / groups, kernel, kernel])?;
        Ok(Self { weight, bias: weights.get("bias", &[outputs])?, stride, groups })
    }

    pub fn forward(&self, map: &Tensor) -> Tensor {
        let padding = self.weight.size()[2] / 2;
        // `conv2d` would let cuDNN round f32 to 10 bits, and this form's last flag forbids that.
        let convolved = map.permute([0, 3, 1, 2]).internal_convolution(
            &self.weight,
            Some(&self.bias),
            [self.stride; 2],
            [padding; 2],
            [1, 1],
            false,
            [0, 0],
            self.groups,
            false,
            false,
            true,
            false,
        );
        convolved.permute([0, 2, 3, 1])
    }
}

/// A transposed 2x2 convolution of stride 2: each cell becomes four, by one linear layer.
pub struct Doubling(Linear);

impl Doubling {
    pub fn load(weights: &Weights, inputs: i64, outputs: i64) -> Result<Self> {
        let weight = weights.get("weight", &[inputs, outputs, 2, 2])?.permute([2, 3, 1, 0]).reshape([-1, inputs]);
        Ok(Self(Linear { weight, bias: weights.get("bias", &[outputs])?.repeat([4]) }))
    }

    pub fn forward(&self, map: &Tensor) -> Tensor {
        let cells = self.0.forward(map).unflatten(3, [2, 2, -1]);
        cells.transpose(2, 3).flatten(3, 4).flatten(1, 2)
    }
}
