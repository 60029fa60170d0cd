//! The vision tower: from a picture to the embeddings that stand for it in a prompt.

use std::rc::Rc;

use anyhow::{Result, ensure};
use image::RgbImage;
use serde::Deserialize;
use tch::{Kind, Tensor};

use super::config::{Config, Vision};
use crate::{
    Compute,
    checkpoint::{Checkpoint, Weights},
    cuda::Recorded,
    layers::{Activation, Linear, Mlp, Norm, Residual, VisionLayer, by_blocks, grid_positions},
    ops::rotary::Turns,
    pixels::{Preprocessor, patches},
};

const EPSILON: f64 = 1e-6;
const ROPE_THETA: f64 = 10_000.0;

/// A picture as the language model reads it.
pub struct Picture {
    /// `[rows * cols, width]`.
    pub(super) embedded: Tensor,
    pub(super) rows: i64,
    pub(super) cols: i64,
}

pub struct Tower {
    network: Network,
    pixels: PixelCounts,
    /// For the last picture's size, which a pack never changes.
    prepared: Option<(Layout, Recorded<Tensor>)>,
}

struct Network {
    compute: Rc<Compute>,
    preprocessor: Preprocessor,
    patch: i64,
    merge: i64,
    head: i64,
    patch_embed: Linear,
    /// `[1, width, side, side]`, in f32.
    pos_embed: Tensor,
    blocks: Vec<VisionLayer>,
    merger_norm: Norm,
    merger: Mlp,
}

struct Layout {
    /// The resized picture, where the graph reads it.
    bytes: Tensor,
    grid: [i64; 2],
    positions: Tensor,
    turns: Turns,
}

#[derive(Deserialize)]
struct Resize {
    size: PixelCounts,
    min_pixels: Option<f64>,
    max_pixels: Option<f64>,
}

/// Whatever their names say, these count a whole picture's pixels.
#[derive(Clone, Copy, Deserialize)]
struct PixelCounts {
    shortest_edge: f64,
    longest_edge: f64,
}

impl Tower {
    pub fn load(checkpoint: &Checkpoint, weights: &Weights, whole: &Config) -> Result<Self> {
        let (config, compute) = (&whole.vision_config, weights.compute);
        let Vision { hidden_size: width, patch_size: patch, spatial_merge_size: merge, .. } = *config;
        let (preprocessor, Resize { size, min_pixels, max_pixels }) = Preprocessor::load(checkpoint, compute, true)?;
        let side = (config.num_position_embeddings as f64).sqrt() as i64;
        // A still picture fills every time step of a patch, so their weights add up.
        let projection =
            weights.get_f32("patch_embed.proj.weight", &[width, 3, config.temporal_patch_size, patch, patch])?;
        let weight = compute.adopt(&projection.sum_dim_intlist(2, false, None).flatten(1, 3));
        let merged = [width * merge * merge, width * merge * merge, whole.text_config.hidden_size];
        let network = Network {
            compute: Rc::clone(compute),
            preprocessor,
            patch,
            merge,
            head: width / config.num_heads,
            patch_embed: Linear { weight, bias: weights.get("patch_embed.proj.bias", &[width])? },
            pos_embed: weights.get_f32("pos_embed.weight", &[side * side, width])?.tr().reshape([1, width, side, side]),
            blocks: weights.each("blocks", config.depth, |weights, _| block(weights, config))?,
            merger_norm: Norm::layer(weights, "merger.norm", width, EPSILON)?,
            merger: Mlp::load(&weights.at("merger"), &["linear_fc1", "linear_fc2"], &merged, Activation::Gelu)?,
        };
        let pixels = PixelCounts {
            shortest_edge: min_pixels.unwrap_or(size.shortest_edge),
            longest_edge: max_pixels.unwrap_or(size.longest_edge),
        };
        Ok(Self { network, pixels, prepared: None })
    }

    pub fn encode(&mut self, picture: &RgbImage, max_tokens: usize) -> Result<Picture> {
        let (network, block) = (&self.network, self.network.patch * self.network.merge);
        let [rows, cols] = self.pixels.blocks(picture, block);
        ensure!(
            rows.saturating_mul(cols) <= max_tokens as i64,
            "one frame takes {rows} by {cols} tokens, and the context is {max_tokens}; raise it, or use smaller frames"
        );
        let size = [rows * block, cols * block];
        self.prepared.take_if(|(layout, _)| layout.bytes.size()[..2] != size);
        let (layout, recorded) = self.prepared.get_or_insert_with(|| (network.layout(size), Recorded::default()));
        layout.bytes.copy_(&network.preprocessor.resize(picture, size));
        Ok(Picture {
            embedded: recorded.run(network.compute.gpu.as_ref(), || network.forward(layout)).copy(),
            rows,
            cols,
        })
    }

    /// The last picture's patches, for a comparison with transformers.
    pub fn input(&self) -> Option<Tensor> {
        self.prepared.as_ref().map(|(layout, _)| self.network.patches(layout))
    }
}

impl PixelCounts {
    /// transformers' `smart_resize`: the nearest size in whole blocks that has an allowed number of pixels.
    fn blocks(self, picture: &RgbImage, block: i64) -> [i64; 2] {
        let (sides, block) = ([picture.height(), picture.width()].map(f64::from), block as f64);
        let (area, nearest) = (sides[0] * sides[1], sides.map(|side| (side / block).round_ties_even()));
        let blocks = match nearest[0] * nearest[1] * block * block {
            pixels if pixels > self.longest_edge => {
                sides.map(|it| (it / (area / self.longest_edge).sqrt() / block).floor())
            }
            pixels if pixels < self.shortest_edge => {
                sides.map(|it| (it * (self.shortest_edge / area).sqrt() / block).ceil())
            }
            _ => nearest,
        };
        blocks.map(|count| count.max(1.0) as i64)
    }
}

impl Network {
    fn layout(&self, size: [i64; 2]) -> Layout {
        let (compute, grid) = (&self.compute, size.map(|side| side / self.patch));
        let positions = self.pos_embed.upsample_bilinear2d(grid, true, None, None).flatten(2, 3).get(0).tr();
        Layout {
            bytes: Tensor::zeros([size[0], size[1], 3], (Kind::Uint8, compute.device)),
            grid,
            positions: compute.adopt(&by_blocks(&positions, grid, self.merge)),
            turns: Turns::new(
                compute,
                &by_blocks(&grid_positions(compute, grid), grid, self.merge),
                self.head,
                ROPE_THETA,
            ),
        }
    }

    fn patches(&self, layout: &Layout) -> Tensor {
        by_blocks(&patches(&self.preprocessor.normalise(&layout.bytes), self.patch), layout.grid, self.merge)
    }

    fn forward(&self, layout: &Layout) -> Tensor {
        let embedded = self.patch_embed.forward(&self.compute.adopt(&self.patches(layout)));
        let mut stream = Residual::new(embedded + &layout.positions);
        self.blocks.iter().for_each(|block| block.forward(&mut stream, 1, &layout.turns));
        let merged = self.merger_norm.forward(&stream.finish()).unflatten(0, [-1, self.merge * self.merge]);
        self.merger.forward(&merged.flatten(1, 2))
    }
}

fn block(weights: &Weights, config: &Vision) -> Result<VisionLayer> {
    let (width, heads) = (config.hidden_size, config.num_heads);
    let Linear { weight, bias } = Linear::load(weights, "attn.qkv", width, 3 * width)?;
    // This model turns a head's first half against its second. Made neighbours, they give the same scores.
    let neighbours = |rows: Tensor| {
        let paired = rows.narrow(0, 0, 2 * width).unflatten(0, [2 * heads, 2, -1]).transpose(1, 2).flatten(0, 2);
        Tensor::cat(&[paired, rows.narrow(0, 2 * width, width)], 0)
    };
    let widths = [width, config.intermediate_size, width];
    Ok(VisionLayer {
        norms: [Norm::layer(weights, "norm1", width, EPSILON)?, Norm::layer(weights, "norm2", width, EPSILON)?],
        qkv: Linear { weight: neighbours(weight), bias: neighbours(bias) },
        output: Linear::load(weights, "attn.proj", width, width)?,
        heads,
        mlp: Mlp::load(&weights.at("mlp"), &["linear_fc1", "linear_fc2"], &widths, config.hidden_act)?,
    })
}
