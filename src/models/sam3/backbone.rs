//! The image encoder. Its tokens stay in the order of their windows throughout, as global attention does not mind.

use anyhow::Result;
use tch::Tensor;

use super::config::{self, Config};
use crate::{
    checkpoint::Weights,
    layers::{Linear, Mlp, Norm, Residual, VisionLayer, by_blocks, grid_positions},
    ops::{RUN, rotary::Turns},
    pixels::patches,
};

pub struct Backbone {
    grid: i64,
    patch: i64,
    window: i64,
    projection: Tensor,
    position_embeddings: Tensor,
    layer_norm: Norm,
    /// Each with whether it attends to the whole picture.
    layers: Vec<(VisionLayer, bool)>,
    window_turns: Turns,
    global_turns: Turns,
}

impl Backbone {
    pub fn load(weights: &Weights, whole: &Config) -> Result<Self> {
        let (config, grid, compute) = (&whole.vision_config.backbone_config, whole.grid(), weights.compute);
        let config::Backbone { hidden_size: width, patch_size: patch, window_size: window, .. } = *config;
        let side = config.pretrain_image_size / patch;
        let table = weights.get("embeddings.position_embeddings", &[1, side * side, width])?.view([side, side, width]);
        let tiled = table.tile([grid / side + 1, grid / side + 1, 1]).narrow(0, 0, grid).narrow(1, 0, grid);
        let projection = weights.get("embeddings.patch_embeddings.projection.weight", &[width, 3, patch, patch])?;

        // Columns come first, and the whole picture spans the angles that one window does.
        let turns = |side: i64| {
            let positions = grid_positions(compute, [side, side]).flip(1) * (window as f64 / side as f64);
            let head = width / config.num_attention_heads;
            Turns::new(compute, &by_blocks(&positions, [side, side], window), head, config.rope_theta())
        };
        Ok(Self {
            grid,
            patch,
            window,
            projection: aligned(&projection.flatten(1, 3)),
            position_embeddings: by_blocks(&tiled, [grid, grid], window),
            layer_norm: Norm::layer(weights, "layer_norm", width, config.layer_norm_eps)?,
            layers: weights.each("layers", config.num_hidden_layers, |weights, index| {
                Ok((layer(weights, config)?, config.global_attn_indexes.contains(&index)))
            })?,
            window_turns: turns(window),
            global_turns: turns(grid),
        })
    }

    /// From `[height, width, 3]` to `[1, channels, grid, grid]`.
    pub fn forward(&self, pixels: &Tensor) -> Tensor {
        let Self { grid, window, .. } = *self;
        let patches = aligned(&by_blocks(&patches(pixels, self.patch), [grid, grid], window));
        let embedded = self.layer_norm.of_sum(&patches.mm(&self.projection.tr()), &self.position_embeddings);
        let (mut stream, across) = (Residual::new(embedded), grid / window);
        for (layer, is_global) in &self.layers {
            let (groups, turns) =
                if *is_global { (1, &self.global_turns) } else { (across * across, &self.window_turns) };
            layer.forward(&mut stream, groups, turns);
        }
        let by_rows = stream.finish().view([across, across, window, window, -1]).transpose(1, 2);
        by_rows.reshape([1, grid, grid, -1]).permute([0, 3, 1, 2])
    }
}

/// Pads rows with zeros to a length that the GPU's fast matrix products take.
fn aligned(rows: &Tensor) -> Tensor {
    rows.constant_pad_nd([0, (-rows.size()[1]).rem_euclid(RUN)])
}

fn layer(weights: &Weights, config: &config::Backbone) -> Result<VisionLayer> {
    let (width, attention) = (config.hidden_size, weights.at("attention"));
    let norm = |name| Norm::layer(weights, name, width, config.layer_norm_eps);
    Ok(VisionLayer {
        norms: [norm("layer_norm1")?, norm("layer_norm2")?],
        qkv: Linear::load_stacked(&attention, &["q_proj", "k_proj", "v_proj"], width, width)?,
        output: Linear::load(&attention, "o_proj", width, width)?,
        heads: config.num_attention_heads,
        mlp: Mlp::load(
            &weights.at("mlp"),
            &["fc1", "fc2"],
            &[width, config.intermediate_size, width],
            config.hidden_act,
        )?,
    })
}
