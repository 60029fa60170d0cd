//! The decoder's transformer, in which a few tokens and the picture attend to each other.

use anyhow::Result;
use tch::Tensor;

use super::{
    blocks::feed_forward,
    config::{DEFAULT_EPSILON, MaskDecoderConfig, WIDTH},
};
use crate::{
    checkpoint::Weights,
    layers::{Activation, Linear, Mlp, Norm, attend, split_heads},
};

struct Attention {
    q_proj: Linear,
    k_proj: Linear,
    v_proj: Linear,
    o_proj: Linear,
    heads: i64,
}

impl Attention {
    fn load(weights: &Weights, inner: i64, heads: i64) -> Result<Self> {
        Ok(Self {
            q_proj: Linear::load(weights, "q_proj", WIDTH, inner)?,
            k_proj: Linear::load(weights, "k_proj", WIDTH, inner)?,
            v_proj: Linear::load(weights, "v_proj", WIDTH, inner)?,
            o_proj: Linear::load(weights, "o_proj", inner, WIDTH)?,
            heads,
        })
    }

    fn forward(&self, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Tensor {
        let [queries, keys, values] = [(&self.q_proj, queries), (&self.k_proj, keys), (&self.v_proj, values)]
            .map(|(layer, input)| split_heads(&layer.forward(input), self.heads));
        self.o_proj.forward(&attend(&queries, &keys, &values, None))
    }
}

/// Tokens, and the positions that are added to them wherever they are queries or keys.
struct Stream<'a> {
    values: Tensor,
    positions: &'a Tensor,
}

impl Stream<'_> {
    fn placed(&self) -> Tensor {
        &self.values + self.positions
    }
}

struct Layer {
    self_attn: Attention,
    cross_attn_token_to_image: Attention,
    mlp: Mlp,
    cross_attn_image_to_token: Attention,
    layer_norms: Vec<Norm>,
    is_first: bool,
}

impl Layer {
    fn load(weights: &Weights, config: &MaskDecoderConfig, index: i64) -> Result<Self> {
        let attention = |name, inner| Attention::load(&weights.at(name), inner, config.num_attention_heads);
        let norm = |number| Norm::layer(weights, &format!("layer_norm{number}"), WIDTH, DEFAULT_EPSILON);
        Ok(Self {
            self_attn: attention("self_attn", WIDTH)?,
            cross_attn_token_to_image: attention("cross_attn_token_to_image", WIDTH / 2)?,
            mlp: feed_forward(&weights.at("mlp"), &[WIDTH, config.mlp_dim, WIDTH], Activation::Relu)?,
            cross_attn_image_to_token: attention("cross_attn_image_to_token", WIDTH / 2)?,
            layer_norms: (1..=4).map(norm).collect::<Result<_>>()?,
            is_first: index == 0,
        })
    }

    fn forward(&self, tokens: &mut Stream, picture: &mut Stream) {
        tokens.values = if self.is_first {
            self.layer_norms[0].forward(&self.self_attn.forward(&tokens.values, &tokens.values, &tokens.values))
        } else {
            let placed = tokens.placed();
            self.layer_norms[0].of_sum(&tokens.values, &self.self_attn.forward(&placed, &placed, &tokens.values))
        };
        let placed_picture = picture.placed();
        let seen = self.cross_attn_token_to_image.forward(&tokens.placed(), &placed_picture, &picture.values);
        tokens.values = self.layer_norms[1].of_sum(&tokens.values, &seen);
        tokens.values = self.layer_norms[2].of_sum(&tokens.values, &self.mlp.forward(&tokens.values));
        let told = self.cross_attn_image_to_token.forward(&placed_picture, &tokens.placed(), &tokens.values);
        picture.values = self.layer_norms[3].of_sum(&picture.values, &told);
    }
}

pub struct TwoWayTransformer {
    layers: Vec<Layer>,
    final_attn_token_to_image: Attention,
    layer_norm_final_attn: Norm,
}

impl TwoWayTransformer {
    pub fn load(weights: &Weights, config: &MaskDecoderConfig) -> Result<Self> {
        let last = weights.at("final_attn_token_to_image");
        Ok(Self {
            layers: weights.each("layers", config.num_hidden_layers, |it, index| Layer::load(it, config, index))?,
            final_attn_token_to_image: Attention::load(&last, WIDTH / 2, config.num_attention_heads)?,
            layer_norm_final_attn: Norm::layer(weights, "layer_norm_final_attn", WIDTH, DEFAULT_EPSILON)?,
        })
    }

    /// The tokens and the picture, each `[things, count, 256]`, once they have seen each other.
    pub fn forward(&self, tokens: &Tensor, picture: Tensor, picture_positions: &Tensor) -> (Tensor, Tensor) {
        let mut tokens = Stream { values: tokens.shallow_clone(), positions: tokens };
        let mut picture = Stream { values: picture, positions: picture_positions };
        for layer in &self.layers {
            layer.forward(&mut tokens, &mut picture);
        }
        let seen = self.final_attn_token_to_image.forward(&tokens.placed(), &picture.placed(), &picture.values);
        (self.layer_norm_final_attn.of_sum(&tokens.values, &seen), picture.values)
    }
}
