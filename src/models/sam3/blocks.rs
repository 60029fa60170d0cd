//! The small layers that the parts of the detector share.

use anyhow::Result;
use tch::Tensor;

use super::{
    config::{Detr, EPSILON},
    text::Phrases,
};
use crate::{
    checkpoint::Weights,
    layers::{Activation, Linear, Mlp, Norm, attend, split_heads},
};

pub fn norm(weights: &Weights, name: &str, config: &Detr) -> Result<Norm> {
    Norm::layer(weights, name, config.hidden_size, EPSILON)
}

pub fn mlp(weights: &Weights, Detr { hidden_size, intermediate_size, hidden_act, .. }: &Detr) -> Result<Mlp> {
    Mlp::load(&weights.at("mlp"), &["fc1", "fc2"], &[*hidden_size, *intermediate_size, *hidden_size], *hidden_act)
}

/// transformers' `Sam3DecoderMLP`.
pub fn head(weights: &Weights, name: &str, widths: &[i64]) -> Result<Mlp> {
    Mlp::load(&weights.at(name), &["layer1", "layer2", "layer3"], widths, Activation::Relu)
}

pub struct Attention {
    q_proj: Linear,
    k_proj: Linear,
    v_proj: Linear,
    o_proj: Linear,
    heads: i64,
}

impl Attention {
    pub fn load(weights: &Weights, name: &str, config: &Detr) -> Result<Self> {
        let linear = |part| Linear::load(&weights.at(name), part, config.hidden_size, config.hidden_size);
        Ok(Self {
            q_proj: linear("q_proj")?,
            k_proj: linear("k_proj")?,
            v_proj: linear("v_proj")?,
            o_proj: linear("o_proj")?,
            heads: config.num_attention_heads,
        })
    }

    pub fn forward(&self, query: &Tensor, key: &Tensor, value: &Tensor, bias: Option<&Tensor>) -> Tensor {
        let [queries, keys, values] =
            [(&self.q_proj, query), (&self.k_proj, key), (&self.v_proj, value)].map(|(layer, x)| self.heads(layer, x));
        self.o_proj.forward(&attend(&queries, &keys, &values, bias))
    }

    fn heads(&self, layer: &Linear, input: &Tensor) -> Tensor {
        split_heads(&layer.forward(input), self.heads)
    }
}

/// Attention to the phrases, whose keys and values never change.
pub struct PhraseAttention {
    attention: Attention,
    keys: Tensor,
    values: Tensor,
    padding: Tensor,
}

impl PhraseAttention {
    pub fn load(weights: &Weights, name: &str, config: &Detr, phrases: &Phrases) -> Result<Self> {
        let attention = Attention::load(weights, name, config)?;
        let [keys, values] = [&attention.k_proj, &attention.v_proj].map(|it| attention.heads(it, &phrases.features));
        Ok(Self { attention, keys, values, padding: phrases.is_word.log().unsqueeze(1).unsqueeze(1) })
    }

    /// `query` has a batch for each phrase, or one for all.
    pub fn forward(&self, query: &Tensor) -> Tensor {
        self.of_phrases(query, 0, self.keys.size()[0])
    }

    pub fn of_phrases(&self, query: &Tensor, first: i64, count: i64) -> Tensor {
        let query = self.attention.q_proj.forward(query).expand([count, -1, -1], false).contiguous();
        let [keys, values, padding] = [&self.keys, &self.values, &self.padding].map(|it| it.narrow(0, first, count));
        self.attention.o_proj.forward(&attend(
            &split_heads(&query, self.attention.heads),
            &keys,
            &values,
            Some(&padding),
        ))
    }
}

pub struct Convolution {
    weight: Tensor,
    bias: Tensor,
}

impl Convolution {
    /// `shape` is the weight's, of which `outputs` is the first item or, for a transposed one, the second.
    pub fn load(weights: &Weights, name: &str, shape: [i64; 4], outputs: i64) -> Result<Self> {
        Ok(Self { weight: weights.at(name).get("weight", &shape)?, bias: weights.at(name).get("bias", &[outputs])? })
    }

    /// Keeps the size.
    pub fn forward(&self, map: &Tensor) -> Tensor {
        self.convolve(map, 1, self.weight.size()[2] / 2, false)
    }

    /// Doubles it.
    pub fn transposed(&self, map: &Tensor) -> Tensor {
        self.convolve(map, 2, 0, true)
    }

    /// `conv2d` would let cuDNN round f32 to 10 bits, and this form's last flag forbids that.
    fn convolve(&self, map: &Tensor, stride: i64, padding: i64, is_transposed: bool) -> Tensor {
        let (weight, bias, [stride, padding]) = (&self.weight, Some(&self.bias), [[stride; 2], [padding; 2]]);
        map.internal_convolution(
            weight,
            bias,
            stride,
            padding,
            [1; 2],
            is_transposed,
            [0; 2],
            1,
            false,
            false,
            true,
            false,
        )
    }
}
