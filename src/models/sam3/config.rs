//! What is used of `config.json`, with transformers' defaults.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{
    checkpoint::{Checkpoint, ensure_divides},
    layers::Activation,
    ops::RUN,
};

/// PyTorch's default, which the detector's own norms keep whatever `config.json` says.
pub const EPSILON: f64 = 1e-5;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub vision_config: Vision,
    pub text_config: Text,
    pub detr_encoder_config: Detr,
    pub detr_decoder_config: Detr,
    pub mask_decoder_config: Detr,
}

impl Config {
    pub fn load(checkpoint: &Checkpoint) -> Result<Self> {
        // The published checkpoint is the video model, of which the detector is a part.
        let file = checkpoint.config(&["sam3", "sam3_video"])?;
        let config = Self::deserialize(file.get("detector_config").unwrap_or(&file)).context("config.json")?;
        let (backbone, text) = (&config.vision_config.backbone_config, &config.text_config);
        ensure_divides(("patch_size", backbone.patch_size), ("image_size", backbone.image_size))?;
        ensure_divides(("patch_size", backbone.patch_size), ("pretrain_image_size", backbone.pretrain_image_size))?;
        ensure_divides(("window_size", backbone.window_size), ("the patches in a row", config.grid()))?;
        let detr = [&config.detr_encoder_config, &config.detr_decoder_config, &config.mask_decoder_config];
        let attention = detr.map(|it| (it.num_attention_heads, it.hidden_size));
        let others =
            [(backbone.num_attention_heads, backbone.hidden_size), (text.num_attention_heads, text.hidden_size)];
        for (heads, width) in attention.into_iter().chain(others) {
            ensure_divides(("8 times num_attention_heads", RUN.saturating_mul(heads)), ("hidden_size", width))?;
        }
        let is_one_width = detr.iter().all(|it| it.hidden_size == config.width());
        ensure!(is_one_width, "config.json: the detector's parts must have fpn_hidden_size as their hidden_size");
        ensure!(
            config.vision_config.scale_factors == [4.0, 2.0, 1.0, 0.5],
            "config.json: only the published scale_factors are built"
        );
        Ok(config)
    }

    /// Patches along a side of the picture.
    pub fn grid(&self) -> i64 {
        self.vision_config.backbone_config.image_size / self.vision_config.backbone_config.patch_size
    }

    /// Of everything after the two encoders.
    pub fn width(&self) -> i64 {
        self.vision_config.fpn_hidden_size
    }
}

#[derive(Deserialize)]
#[serde(default)]
pub struct Vision {
    pub backbone_config: Backbone,
    fpn_hidden_size: i64,
    scale_factors: Vec<f64>,
}

impl Default for Vision {
    fn default() -> Self {
        Self { backbone_config: Backbone::default(), fpn_hidden_size: 256, scale_factors: vec![4.0, 2.0, 1.0, 0.5] }
    }
}

#[derive(Deserialize)]
#[serde(default)]
pub struct Backbone {
    pub hidden_size: i64,
    pub intermediate_size: i64,
    pub num_hidden_layers: i64,
    pub num_attention_heads: i64,
    pub hidden_act: Activation,
    pub layer_norm_eps: f64,
    pub image_size: i64,
    pub pretrain_image_size: i64,
    pub patch_size: i64,
    pub window_size: i64,
    pub global_attn_indexes: Vec<i64>,
    rope_theta: f64,
    rope_parameters: Option<Rope>,
}

#[derive(Deserialize)]
struct Rope {
    rope_theta: f64,
}

impl Backbone {
    pub fn rope_theta(&self) -> f64 {
        self.rope_parameters.as_ref().map_or(self.rope_theta, |rope| rope.rope_theta)
    }
}

impl Default for Backbone {
    fn default() -> Self {
        Self {
            hidden_size: 1024,
            intermediate_size: 4736,
            num_hidden_layers: 32,
            num_attention_heads: 16,
            hidden_act: Activation::Gelu,
            layer_norm_eps: 1e-6,
            image_size: 1008,
            pretrain_image_size: 336,
            patch_size: 14,
            window_size: 24,
            global_attn_indexes: vec![7, 15, 23, 31],
            rope_theta: 10_000.0,
            rope_parameters: None,
        }
    }
}

#[derive(Deserialize)]
#[serde(default)]
pub struct Text {
    pub vocab_size: i64,
    pub hidden_size: i64,
    pub intermediate_size: i64,
    pub num_hidden_layers: i64,
    pub num_attention_heads: i64,
    pub max_position_embeddings: i64,
    pub hidden_act: Activation,
    pub layer_norm_eps: f64,
}

impl Default for Text {
    fn default() -> Self {
        Self {
            vocab_size: 49_408,
            hidden_size: 1024,
            intermediate_size: 4096,
            num_hidden_layers: 24,
            num_attention_heads: 16,
            max_position_embeddings: 32,
            hidden_act: Activation::Gelu,
            layer_norm_eps: 1e-5,
        }
    }
}

#[derive(Deserialize)]
#[serde(default)]
pub struct Detr {
    pub hidden_size: i64,
    pub intermediate_size: i64,
    pub num_layers: i64,
    pub num_attention_heads: i64,
    pub num_queries: i64,
    pub hidden_act: Activation,
}

impl Default for Detr {
    fn default() -> Self {
        Self {
            hidden_size: 256,
            intermediate_size: 2048,
            num_layers: 6,
            num_attention_heads: 8,
            num_queries: 200,
            hidden_act: Activation::Relu,
        }
    }
}
