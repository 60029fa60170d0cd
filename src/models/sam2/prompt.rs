//! The prompt encoder, for the two prompts that tracking needs: a box, and none.

use anyhow::Result;
use tch::Tensor;

use super::{config::WIDTH, positions::fourier};
use crate::checkpoint::Weights;

/// The rows of `point_embed` from here on stand for a box's two corners.
const FIRST_CORNER: i64 = 2;

pub struct PromptEncoder {
    directions: Tensor,
    point_embed: Tensor,
    not_a_point_embed: Tensor,
    /// Added to the picture's features, as there is no mask in the prompt.
    pub no_mask_embed: Tensor,
}

impl PromptEncoder {
    pub fn load(weights: &Weights) -> Result<Self> {
        Ok(Self {
            directions: weights.get_f32("shared_embedding.positional_embedding", &[2, WIDTH / 2])?,
            point_embed: weights.get_f32("point_embed.weight", &[4, WIDTH])?,
            not_a_point_embed: weights.get("not_a_point_embed.weight", &[1, WIDTH])?,
            no_mask_embed: weights.get("no_mask_embed.weight", &[1, WIDTH])?,
        })
    }

    /// `[3, 256]`. The edges are left, top, right and bottom, from 0 to 1 across a picture of `side` pixels.
    pub fn of_box(&self, edges: [f32; 4], side: i64) -> Tensor {
        let corners = Tensor::from_slice(&edges).view([2, 2]).to(self.directions.device()) + 0.5 / side as f64;
        let corners = fourier(&corners, &self.directions) + self.point_embed.narrow(0, FIRST_CORNER, 2);
        Tensor::cat(&[&corners.to_kind(self.not_a_point_embed.kind()), &self.not_a_point_embed], 0)
    }

    /// `[2, 256]`.
    pub fn of_nothing(&self) -> Tensor {
        self.not_a_point_embed.expand([2, WIDTH], false)
    }
}
