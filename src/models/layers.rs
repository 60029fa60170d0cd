//! The layers that the large models are built of.

use std::rc::Rc;

use anyhow::Result;
use serde::Deserialize;
use tch::{Kind, Tensor};

use crate::{
    Compute,
    checkpoint::Weights,
    ops::{
        activated::activated_product,
        norm::{self, add_norm},
        rotary::{Turns, rotate},
    },
};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    Relu,
    Gelu,
    GeluPytorchTanh,
}

pub struct Linear {
    pub weight: Tensor,
    pub bias: Tensor,
}

impl Linear {
    pub fn load(weights: &Weights, name: &str, inputs: i64, outputs: i64) -> Result<Self> {
        Self::load_stacked(weights, &[name], inputs, outputs)
    }

    /// Several layers of one shape as one, with their outputs side by side.
    pub fn load_stacked(weights: &Weights, names: &[&str], inputs: i64, outputs: i64) -> Result<Self> {
        let parts = |tensor| names.iter().map(|name| (format!("{name}.{tensor}"), outputs)).collect::<Vec<_>>();
        Ok(Self {
            weight: weights.get_stacked(&parts("weight"), &[inputs])?,
            bias: weights.get_stacked(&parts("bias"), &[])?,
        })
    }

    pub fn forward(&self, input: &Tensor) -> Tensor {
        input.linear(&self.weight, Some(&self.bias))
    }

    pub fn activated(&self, input: &Tensor, activation: Activation) -> Tensor {
        // bf16 cannot tell the two forms of GELU apart.
        if activation == Activation::Relu || input.kind() == Kind::BFloat16 {
            let mut shape = input.size();
            let rows = input.reshape([-1, shape.pop().unwrap_or(1)]);
            shape.push(-1);
            let use_gelu = activation != Activation::Relu;
            return activated_product(&self.bias, &rows, &self.weight.tr(), use_gelu).view(&shape[..]);
        }
        self.forward(input).gelu(if activation == Activation::Gelu { "none" } else { "tanh" })
    }
}

/// Linear layers with an activation between each two.
pub struct Mlp(Vec<Linear>, Activation);

impl Mlp {
    /// `widths` has one more item than `names`.
    pub fn load(weights: &Weights, names: &[&str], widths: &[i64], activation: Activation) -> Result<Self> {
        let layers = names.iter().zip(widths.windows(2)).map(|(name, it)| Linear::load(weights, name, it[0], it[1]));
        Ok(Self(layers.collect::<Result<_>>()?, activation))
    }

    pub fn forward(&self, input: &Tensor) -> Tensor {
        self.0.iter().enumerate().fold(input.shallow_clone(), |x, (index, layer)| {
            if index + 1 < self.0.len() { layer.activated(&x, self.1) } else { layer.forward(&x) }
        })
    }
}

pub struct Norm(Rc<Compute>, norm::Parameters);

impl Norm {
    pub fn layer(weights: &Weights, name: &str, width: i64, epsilon: f64) -> Result<Self> {
        let [weight, bias] = ["weight", "bias"].map(|tensor| weights.at(name).get_f32(tensor, &[width]));
        Ok(Self(Rc::clone(weights.compute), norm::Parameters { weight: weight?, bias: Some(bias?), epsilon }))
    }

    /// `weight` is f32.
    pub fn rms(compute: &Rc<Compute>, weight: Tensor, epsilon: f64) -> Self {
        Self(Rc::clone(compute), norm::Parameters { weight, bias: None, epsilon })
    }

    pub fn forward(&self, input: &Tensor) -> Tensor {
        add_norm(&self.0, input, None, &self.1).1
    }

    pub fn of_sum(&self, input: &Tensor, addend: &Tensor) -> Tensor {
        add_norm(&self.0, input, Some(addend), &self.1).1
    }
}

/// The stream through a stack of layers. A branch's output is added by the next norm, in the same pass over memory.
pub struct Residual {
    sum: Tensor,
    pending: Option<Tensor>,
}

impl Residual {
    pub fn new(input: Tensor) -> Self {
        Self { sum: input, pending: None }
    }

    /// `x += branch(norm(x))`.
    pub fn add(&mut self, Norm(compute, norm): &Norm, branch: impl FnOnce(&Tensor) -> Tensor) {
        let (sum, normed) = add_norm(compute, &self.sum, self.pending.take().as_ref(), norm);
        self.sum = sum;
        self.pending = Some(branch(&normed));
    }

    pub fn finish(self) -> Tensor {
        self.pending.into_iter().fold(self.sum, |sum, pending| sum + pending)
    }
}

/// From `[batch, tokens, heads * head]` to `[batch, heads, tokens, head]`.
pub fn split_heads(input: &Tensor, heads: i64) -> Tensor {
    input.unflatten(2, [heads, -1]).transpose(1, 2)
}

/// Takes split heads, and gives them joined. `bias` is added to the scores.
pub fn attend(queries: &Tensor, keys: &Tensor, values: &Tensor, bias: Option<&Tensor>) -> Tensor {
    let attended = Tensor::scaled_dot_product_attention(queries, keys, values, bias, 0.0, false, None, false);
    attended.transpose(1, 2).flatten(2, 3)
}

/// One layer of a vision transformer.
pub struct VisionLayer {
    pub norms: [Norm; 2],
    pub qkv: Linear,
    pub output: Linear,
    pub heads: i64,
    pub mlp: Mlp,
}

impl VisionLayer {
    /// The stream is `[tokens, width]`. Tokens attend within consecutive groups, each as long as `turns`.
    pub fn forward(&self, stream: &mut Residual, groups: i64, turns: &Turns) {
        stream.add(&self.norms[0], |x| {
            let qkv = rotate(&self.norms[0].0, self.qkv.forward(x).unflatten(0, [groups, -1]), turns).chunk(3, 2);
            let [queries, keys, values] = [0, 1, 2].map(|part| split_heads(&qkv[part], self.heads));
            self.output.forward(&attend(&queries, &keys, &values, None).flatten(0, 1))
        });
        stream.add(&self.norms[1], |x| self.mlp.forward(x));
    }
}

/// Reorders a grid's `[rows * cols, width]` so that the tokens of each square block are consecutive.
pub fn by_blocks(tokens: &Tensor, [rows, cols]: [i64; 2], block: i64) -> Tensor {
    tokens.reshape([rows / block, block, cols / block, block, -1]).transpose(1, 2).reshape([rows * cols, -1])
}

/// The row and the column of each of a grid's tokens, as `[rows * cols, 2]`.
pub fn grid_positions(compute: &Compute, [rows, cols]: [i64; 2]) -> Tensor {
    Tensor::cartesian_prod(&[compute.count(rows), compute.count(cols)])
}
