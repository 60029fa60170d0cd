//! What `config.json` says of SAM 2.1. Its four sizes differ only in the backbone.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::checkpoint::{Checkpoint, ensure_divides};

/// The width of the picture's features, and of the decoder's tokens.
pub const WIDTH: i64 = 256;
/// The width of a memory's tokens.
pub const MEMORY_WIDTH: i64 = 64;
/// Pixels to a token of the features.
pub const STRIDE: i64 = 16;
/// Of torch's `LayerNorm`, which most layers leave at its default.
pub const DEFAULT_EPSILON: f64 = 1e-5;
/// Of the norms between convolutions.
pub const CONV_EPSILON: f64 = 1e-6;

#[derive(Deserialize)]
pub struct Config {
    pub image_size: i64,
    /// The marked frame and the recent ones.
    pub num_maskmem: i64,
    pub max_object_pointers_in_encoder: i64,
    pub memory_attention_num_layers: i64,
    pub memory_attention_feed_forward_hidden_size: i64,
    pub memory_fuser_num_layers: i64,
    pub memory_fuser_intermediate_dim: i64,
    pub sigmoid_scale_for_mem_enc: f64,
    pub sigmoid_bias_for_mem_enc: f64,
    pub mask_decoder_config: MaskDecoderConfig,
    pub vision_config: VisionConfig,
}

#[derive(Deserialize)]
pub struct MaskDecoderConfig {
    pub num_hidden_layers: i64,
    pub num_attention_heads: i64,
    pub mlp_dim: i64,
    pub dynamic_multimask_stability_delta: f64,
    pub dynamic_multimask_stability_thresh: f64,
}

#[derive(Deserialize)]
pub struct VisionConfig {
    pub backbone_config: HieraConfig,
}

#[derive(Deserialize)]
pub struct HieraConfig {
    pub blocks_per_stage: [i64; 4],
    pub embed_dim_per_stage: [i64; 4],
    pub num_attention_heads_per_stage: [i64; 4],
    pub window_size_per_stage: [i64; 4],
    pub global_attention_blocks: Vec<i64>,
    pub window_positional_embedding_background_size: [i64; 2],
    pub mlp_ratio: f64,
    pub layer_norm_eps: f64,
}

impl Config {
    pub fn read(checkpoint: &Checkpoint) -> Result<Self> {
        let config = Self::deserialize(checkpoint.config(&["sam2_video"])?)
            .with_context(|| format!("cannot read the config.json of `{checkpoint}`"))?;
        let hiera = &config.vision_config.backbone_config;
        for (heads, width) in hiera.num_attention_heads_per_stage.into_iter().zip(hiera.embed_dim_per_stage) {
            ensure_divides(("num_attention_heads_per_stage", heads), ("embed_dim_per_stage", width))?;
        }
        ensure_divides(("num_attention_heads", config.mask_decoder_config.num_attention_heads), ("128", WIDTH / 2))?;
        ensure!(
            config.num_maskmem > 1 && config.max_object_pointers_in_encoder > 1,
            "config.json: `{checkpoint}` has no video memory"
        );
        Ok(config)
    }
}
