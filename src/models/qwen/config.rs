//! What is used of `config.json`. transformers writes every one of these keys.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{
    checkpoint::{Checkpoint, ensure_divides},
    layers::Activation,
    ops::RUN,
};

#[derive(Deserialize)]
pub struct Config {
    pub text_config: Text,
    pub vision_config: Vision,
    pub image_token_id: u32,
    #[serde(default)]
    pub tie_word_embeddings: bool,
}

#[derive(Clone, Deserialize)]
pub struct Text {
    pub vocab_size: i64,
    pub hidden_size: i64,
    pub intermediate_size: i64,
    pub layer_types: Vec<LayerType>,
    pub rms_norm_eps: f64,
    pub max_position_embeddings: usize,
    pub num_attention_heads: i64,
    pub num_key_value_heads: i64,
    pub head_dim: i64,
    pub rope_parameters: TextRope,
    pub linear_conv_kernel_dim: i64,
    pub linear_num_key_heads: i64,
    pub linear_num_value_heads: i64,
    pub linear_key_head_dim: i64,
    pub linear_value_head_dim: i64,
    hidden_act: String,
    #[serde(default)]
    attention_bias: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LayerType {
    LinearAttention,
    FullAttention,
}

#[derive(Clone, Deserialize)]
pub struct TextRope {
    rope_type: String,
    pub rope_theta: f64,
    partial_rotary_factor: f64,
    /// How many pairs of a head turn with time, with the row and with the column.
    #[serde(default = "published_sections")]
    pub mrope_section: [i64; 3],
}

fn published_sections() -> [i64; 3] {
    [11, 11, 10]
}

#[derive(Deserialize)]
pub struct Vision {
    pub depth: i64,
    pub hidden_size: i64,
    pub intermediate_size: i64,
    pub num_heads: i64,
    pub hidden_act: Activation,
    pub patch_size: i64,
    pub temporal_patch_size: i64,
    pub spatial_merge_size: i64,
    pub num_position_embeddings: i64,
}

impl Config {
    pub fn load(checkpoint: &Checkpoint) -> Result<Self> {
        let config = Self::deserialize(checkpoint.config(&["qwen3_5"])?).context("config.json")?;
        let (text, vision) = (&config.text_config, &config.vision_config);
        let is_plain = text.hidden_act == "silu" && !text.attention_bias && text.rope_parameters.rope_type == "default";
        ensure!(is_plain, "config.json: only the published hidden_act, attention_bias and rope_type are built");
        let heads = [text.head_dim / 2, text.linear_key_head_dim, text.linear_value_head_dim];
        ensure!(
            heads.iter().all(|size| [32, 64, 128].contains(size)) && (2..=text.head_dim).contains(&text.turned_width()),
            "config.json: head_dim must be 64, 128 or 256, with a part that turns, and the linear heads 32, 64 or 128"
        );
        for (part, whole) in [
            (("num_key_value_heads", text.num_key_value_heads), ("num_attention_heads", text.num_attention_heads)),
            (
                ("linear_num_key_heads", text.linear_num_key_heads),
                ("linear_num_value_heads", text.linear_num_value_heads),
            ),
            (("a run", RUN), ("hidden_size", text.hidden_size)),
            (("a run", RUN), ("intermediate_size", text.intermediate_size)),
            (
                ("8 times num_heads", RUN.saturating_mul(vision.num_heads)),
                ("the vision tower's hidden_size", vision.hidden_size),
            ),
        ] {
            ensure_divides(part, whole)?;
        }
        Ok(config)
    }
}

impl Text {
    /// The leading part of a head that positions turn.
    pub fn turned_width(&self) -> i64 {
        (self.head_dim as f64 * self.rope_parameters.partial_rotary_factor) as i64
    }

    pub fn layers_of(&self, kind: LayerType) -> i64 {
        self.layer_types.iter().filter(|it| **it == kind).count() as i64
    }

    pub fn delta_values(&self) -> i64 {
        self.linear_num_value_heads * self.linear_value_head_dim
    }

    pub fn delta_channels(&self) -> i64 {
        2 * self.linear_num_key_heads * self.linear_key_head_dim + self.delta_values()
    }
}
