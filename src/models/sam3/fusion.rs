//! The fusion encoder, `detr_encoder`: the picture's tokens read each other and a phrase.

use anyhow::Result;
use tch::Tensor;

use super::{
    blocks::{Attention, PhraseAttention, mlp, norm},
    config::Detr,
    text::Phrases,
};
use crate::{
    checkpoint::Weights,
    layers::{Mlp, Norm, Residual},
};

pub struct Fusion(Vec<Layer>);

struct Layer {
    norms: [Norm; 3],
    self_attn: Attention,
    cross_attn: PhraseAttention,
    mlp: Mlp,
}

impl Fusion {
    pub fn load(weights: &Weights, config: &Detr, phrases: &Phrases) -> Result<Self> {
        let layers = weights.each("layers", config.num_layers, |weights, _| {
            let norm = |name| norm(weights, name, config);
            Ok(Layer {
                norms: [norm("layer_norm1")?, norm("layer_norm2")?, norm("layer_norm3")?],
                self_attn: Attention::load(weights, "self_attn", config)?,
                cross_attn: PhraseAttention::load(weights, "cross_attn", config, phrases)?,
                mlp: mlp(weights, config)?,
            })
        });
        layers.map(Self)
    }

    /// From `[1, tokens, width]` to `[phrases, tokens, width]`. Until a phrase is first read, one batch serves all.
    pub fn forward(&self, tokens: Tensor, positions: &Tensor) -> Tensor {
        let mut stream = Residual::new(tokens);
        for layer in &self.0 {
            stream.add(&layer.norms[0], |x| {
                let placed = x + positions;
                layer.self_attn.forward(&placed, &placed, x, None)
            });
            stream.add(&layer.norms[1], |x| layer.cross_attn.forward(x));
            stream.add(&layer.norms[2], |x| layer.mlp.forward(x));
        }
        stream.finish()
    }
}
