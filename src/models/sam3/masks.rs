//! The mask decoder. It runs only for the phrases that ask for it, and only once they have a detection.

use anyhow::Result;
use tch::Tensor;

use super::{
    blocks::{Convolution, PhraseAttention, norm},
    config::{Config, EPSILON},
    neck::Level,
    text::Phrases,
};
use crate::{
    checkpoint::Weights,
    layers::{Activation, Mlp, Norm},
};

pub struct MaskDecoder {
    prompt_cross_attn_norm: Norm,
    prompt_cross_attn: PhraseAttention,
    /// From coarse to fine.
    stages: Vec<Stage>,
    instance_projection: Convolution,
    mask_embedder: Mlp,
}

struct Stage {
    level: Level,
    convolution: Convolution,
    group_norm: [Tensor; 2],
}

impl MaskDecoder {
    pub fn load(model: &Weights, whole: &Config, phrases: &Phrases) -> Result<Self> {
        let (weights, config, width) = (model.at("mask_decoder"), &whole.mask_decoder_config, whole.width());
        let stage = |at: i64| {
            let pixels = weights.at("pixel_decoder");
            let norm = |name| pixels.at("norms").at(at).get(name, &[width]);
            Ok(Stage {
                level: Level::load(&model.at("vision_encoder.neck"), whole, at + 1)?,
                convolution: Convolution::load(&pixels, &format!("conv_layers.{at}"), [width, width, 3, 3], width)?,
                group_norm: [norm("weight")?, norm("bias")?],
            })
        };
        Ok(Self {
            prompt_cross_attn_norm: norm(&weights, "prompt_cross_attn_norm", config)?,
            prompt_cross_attn: PhraseAttention::load(&weights, "prompt_cross_attn", config, phrases)?,
            stages: (0..2).map(stage).collect::<Result<_>>()?,
            instance_projection: Convolution::load(&weights, "instance_projection", [width, width, 1, 1], width)?,
            mask_embedder: Mlp::load(
                &weights.at("mask_embedder.layers"),
                &["0", "1", "2"],
                &[width; 4],
                Activation::Relu,
            )?,
        })
    }

    /// Logits, `[queries, 4 * grid, 4 * grid]`. `map` is the backbone's, and `fused` this phrase's `[1, tokens, width]`.
    pub fn forward(&self, phrase: i64, map: &Tensor, fused: &Tensor, queries: &Tensor) -> Tensor {
        let grid = map.size()[2];
        let fused = fused + self.prompt_cross_attn.of_phrases(&self.prompt_cross_attn_norm.forward(fused), phrase, 1);
        let pixels = self.stages.iter().fold(fused.view([1, grid, grid, -1]).permute([0, 3, 1, 2]), |coarse, stage| {
            let (fine, [weight, bias]) = (stage.level.forward(map), &stage.group_norm);
            let joined = coarse.upsample_nearest2d(&fine.size()[2..], None, None) + fine;
            stage.convolution.forward(&joined).group_norm(8, Some(weight), Some(bias), EPSILON, false).relu()
        });
        let pixels = self.instance_projection.forward(&pixels).get(0);
        self.mask_embedder.forward(queries).tensordot(&pixels, 1, 0)
    }
}
