//! The backbone: four stages of attention within windows, each with half the side of the one before.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{
    blocks::{Conv, feed_forward},
    config::HieraConfig,
};
use crate::{
    checkpoint::Weights,
    layers::{Activation, Linear, Mlp, Norm, Residual, attend, split_heads},
};

const PATCH_KERNEL: i64 = 7;
const PATCH_STRIDE: i64 = 4;

struct Block {
    layer_norm1: Norm,
    qkv: Linear,
    attn_proj: Linear,
    heads: i64,
    /// `None` where every token sees every other.
    window: Option<i64>,
    /// A stage's first block widens the map with this, and halves its side.
    proj: Option<Linear>,
    layer_norm2: Norm,
    mlp: Mlp,
}

impl Block {
    /// It takes its input from `earlier_stage`, which differs from `stage` in a stage's first block.
    fn load(weights: &Weights, config: &HieraConfig, index: i64, earlier_stage: usize, stage: usize) -> Result<Self> {
        let (inputs, outputs) = (config.embed_dim_per_stage[earlier_stage], config.embed_dim_per_stage[stage]);
        let is_global = config.global_attention_blocks.contains(&index);
        let inner = (outputs as f64 * config.mlp_ratio) as i64;
        Ok(Self {
            layer_norm1: Norm::layer(weights, "layer_norm1", inputs, config.layer_norm_eps)?,
            qkv: Linear::load(weights, "attn.qkv", inputs, 3 * outputs)?,
            attn_proj: Linear::load(weights, "attn.proj", outputs, outputs)?,
            heads: config.num_attention_heads_per_stage[stage],
            window: (!is_global).then_some(config.window_size_per_stage[earlier_stage]),
            proj: (earlier_stage != stage).then(|| Linear::load(weights, "proj", inputs, outputs)).transpose()?,
            layer_norm2: Norm::layer(weights, "layer_norm2", outputs, config.layer_norm_eps)?,
            mlp: feed_forward(&weights.at("mlp"), &[outputs, inner, outputs], Activation::Gelu)?,
        })
    }

    fn forward(&self, mut stream: Residual) -> Residual {
        match &self.proj {
            Some(proj) => {
                let normed = self.layer_norm1.forward(&stream.finish());
                stream = Residual::new(halved(&proj.forward(&normed)) + self.attention(&normed));
            }
            None => stream.add(&self.layer_norm1, |map| self.attention(map)),
        }
        stream.add(&self.layer_norm2, |map| self.mlp.forward(map));
        stream
    }

    fn attention(&self, map: &Tensor) -> Tensor {
        let side = map.size()[1];
        let window = self.window.unwrap_or(side);
        let across = (side + window - 1) / window;
        let padding = across * window - side;
        let padded =
            if padding > 0 { map.constant_pad_nd([0, 0, 0, padding, 0, padding]) } else { map.shallow_clone() };
        let windows = padded.view([across, window, across, window, -1]).transpose(1, 2).flatten(0, 1);

        let qkv = self.qkv.forward(&windows).chunk(3, 3);
        let (queries, shrink) = if self.proj.is_some() { (halved(&qkv[0]), 2) } else { (qkv[0].shallow_clone(), 1) };
        let [queries, keys, values] = [&queries, &qkv[1], &qkv[2]].map(|it| split_heads(&it.flatten(1, 2), self.heads));
        let attended = attend(&queries, &keys, &values, None);

        let (window, side) = (window / shrink, side / shrink);
        let joined = attended.reshape([across, across, window, window, -1]).transpose(1, 2);
        let joined = joined.reshape([1, across * window, across * window, -1]);
        self.attn_proj.forward(&joined.narrow(1, 0, side).narrow(2, 0, side).contiguous())
    }
}

/// The greatest of each 2x2 cells.
fn halved(map: &Tensor) -> Tensor {
    map.unflatten(2, [-1, 2]).unflatten(1, [-1, 2]).amax([2, 4], false)
}

pub struct Hiera {
    patch_embed: Conv,
    pos_embed: Tensor,
    pos_embed_window: Tensor,
    stages: Vec<Vec<Block>>,
}

impl Hiera {
    pub fn load(weights: &Weights, config: &HieraConfig) -> Result<Self> {
        let (mut stages, mut index) = (vec![], 0);
        for (stage, count) in config.blocks_per_stage.into_iter().enumerate() {
            let mut blocks = vec![];
            for place in 0..count {
                let earlier_stage = if place == 0 { stage.saturating_sub(1) } else { stage };
                blocks.push(Block::load(&weights.at("blocks").at(index), config, index, earlier_stage, stage)?);
                index += 1;
            }
            stages.push(blocks);
        }
        let (width, window) = (config.embed_dim_per_stage[0], config.window_size_per_stage[0]);
        let [rows, cols] = config.window_positional_embedding_background_size;
        Ok(Self {
            patch_embed: Conv::load(&weights.at("patch_embed.projection"), [3, width], PATCH_KERNEL, PATCH_STRIDE, 1)?,
            pos_embed: weights.get_f32("pos_embed", &[1, width, rows, cols])?,
            pos_embed_window: weights.get_f32("pos_embed_window", &[1, width, window, window])?,
            stages,
        })
    }

    /// What is added to the patches of a picture with this side.
    pub fn positions(&self, side: i64, kind: Kind) -> Tensor {
        let side = side / PATCH_STRIDE;
        let across = side / self.pos_embed_window.size()[2];
        let background = self.pos_embed.upsample_bicubic2d([side, side], false, None, None);
        (background + self.pos_embed_window.tile([1, 1, across, across]))
            .permute([0, 2, 3, 1])
            .contiguous()
            .to_kind(kind)
    }

    /// Each stage's map, the finest first.
    pub fn forward(&self, pixels: &Tensor, positions: &Tensor) -> Vec<Tensor> {
        let mut map = (self.patch_embed.forward(pixels) + positions).contiguous();
        let mut maps = vec![];
        for blocks in &self.stages {
            map = blocks.iter().fold(Residual::new(map), |stream, block| block.forward(stream)).finish();
            maps.push(map.shallow_clone());
        }
        maps
    }
}
