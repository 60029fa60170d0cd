//! From the backbone's maps to the three that the rest of the model reads.

use anyhow::Result;
use tch::Tensor;

use super::{blocks::pointwise, config::WIDTH};
use crate::{checkpoint::Weights, layers::Linear};

/// One picture as the model sees it, whatever is followed in it.
pub struct Features {
    /// `[1, side / 4, side / 4, 32]`.
    pub(super) fine: Tensor,
    /// `[1, side / 8, side / 8, 64]`.
    pub(super) middle: Tensor,
    /// `[1, side / 16, side / 16, 256]`.
    pub(super) coarse: Tensor,
}

pub struct Neck {
    /// For each stage, the finest first. The checkpoint has them the other way round.
    convs: Vec<Linear>,
    conv_s0: Linear,
    conv_s1: Linear,
}

impl Neck {
    pub fn load(model: &Weights, widths: [i64; 4]) -> Result<Self> {
        let convs = model.at("vision_encoder.neck.convs");
        let conv = |stage: usize| pointwise(&convs, &(widths.len() - 1 - stage).to_string(), widths[stage], WIDTH);
        Ok(Self {
            convs: (0..widths.len()).map(conv).collect::<Result<_>>()?,
            conv_s0: pointwise(model, "mask_decoder.conv_s0", WIDTH, WIDTH / 8)?,
            conv_s1: pointwise(model, "mask_decoder.conv_s1", WIDTH, WIDTH / 4)?,
        })
    }

    pub fn forward(&self, maps: &[Tensor]) -> Features {
        let lateral = |stage: usize| self.convs[stage].forward(&maps[stage]);
        // Each cell of the coarsest map is added to the four below it.
        let above = lateral(3).unsqueeze(3).unsqueeze(2);
        let coarse = (lateral(2).unflatten(2, [-1, 2]).unflatten(1, [-1, 2]) + above).flatten(3, 4).flatten(1, 2);
        Features { fine: self.conv_s0.forward(&lateral(0)), middle: self.conv_s1.forward(&lateral(1)), coarse }
    }
}
