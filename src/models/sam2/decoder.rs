//! The mask decoder: four candidate masks for each thing, and the choice among them.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{
    blocks::{Doubling, feed_forward},
    config::{CONV_EPSILON, MaskDecoderConfig, WIDTH},
    neck::Features,
    two_way::TwoWayTransformer,
};
use crate::{
    checkpoint::Weights,
    layers::{Activation, Mlp, Norm},
};

/// The first is for a prompt that leaves no doubt. The others are for a part, a whole and a group.
const CANDIDATES: i64 = 4;
/// Every pixel's logit where the thing is not in view.
const ABSENT: f64 = -1024.0;

/// What the decoder was told of each thing.
#[derive(Clone, Copy, PartialEq)]
pub enum Cue {
    Box,
    Memory,
}

/// A row for each thing.
pub struct Decoded {
    /// `[things, side / 4, side / 4]` in f32, positive on the thing.
    pub logits: Tensor,
    /// `[things, 256]`: what it looks like, for later frames.
    pub pointers: Tensor,
    /// `[things, 1]`.
    pub is_in_view: Tensor,
}

pub struct MaskDecoder {
    /// For presence, for the candidates' quality, and for each candidate.
    output_tokens: Tensor,
    transformer: TwoWayTransformer,
    upscale_conv1: Doubling,
    upscale_layer_norm: Norm,
    upscale_conv2: Doubling,
    output_hypernetworks_mlps: Vec<Mlp>,
    iou_prediction_head: Mlp,
    pred_obj_score_head: Mlp,
    object_pointer_proj: Mlp,
    no_object_pointer: Tensor,
    stability_delta: f64,
    stability_threshold: f64,
}

impl MaskDecoder {
    pub fn load(model: &Weights, config: &MaskDecoderConfig) -> Result<Self> {
        let weights = model.at("mask_decoder");
        let head =
            |weights: &Weights, outputs| feed_forward(weights, &[WIDTH, WIDTH, WIDTH, outputs], Activation::Relu);
        let tokens = [("obj_score_token", 1), ("iou_token", 1), ("mask_tokens", CANDIDATES)];
        Ok(Self {
            output_tokens: weights
                .get_stacked(&tokens.map(|(name, rows)| (format!("{name}.weight"), rows)), &[WIDTH])?,
            transformer: TwoWayTransformer::load(&weights.at("transformer"), config)?,
            upscale_conv1: Doubling::load(&weights.at("upscale_conv1"), WIDTH, WIDTH / 4)?,
            upscale_layer_norm: Norm::layer(&weights, "upscale_layer_norm", WIDTH / 4, CONV_EPSILON)?,
            upscale_conv2: Doubling::load(&weights.at("upscale_conv2"), WIDTH / 4, WIDTH / 8)?,
            output_hypernetworks_mlps: weights
                .each("output_hypernetworks_mlps", CANDIDATES, |it, _| head(it, WIDTH / 8))?,
            iou_prediction_head: head(&weights.at("iou_prediction_head"), CANDIDATES)?,
            pred_obj_score_head: head(&weights.at("pred_obj_score_head"), 1)?,
            object_pointer_proj: head(&model.at("object_pointer_proj"), WIDTH)?,
            no_object_pointer: model.get("no_object_pointer", &[1, WIDTH])?,
            stability_delta: config.dynamic_multimask_stability_delta,
            stability_threshold: config.dynamic_multimask_stability_thresh,
        })
    }

    /// `picture` is `[things, tokens, 256]`, and `prompt` is `[points, 256]` for all of them.
    pub fn forward(
        &self,
        features: &Features,
        picture: Tensor,
        positions: &Tensor,
        prompt: &Tensor,
        cue: Cue,
    ) -> Decoded {
        let things = picture.size()[0];
        let tokens = Tensor::cat(&[&self.output_tokens, prompt], 0).repeat([things, 1, 1]);
        let (tokens, picture) = self.transformer.forward(&tokens, picture, positions);
        let mask_tokens = tokens.narrow(1, 2, CANDIDATES);
        let candidates = self.candidates(features, &picture, &mask_tokens);
        let quality = self.iou_prediction_head.forward(&tokens.select(1, 1));
        let is_in_view = self.pred_obj_score_head.forward(&tokens.select(1, 0)).gt(0.0);

        let best = quality.narrow(1, 1, CANDIDATES - 1).argmax(1, false) + 1;
        let rows = Tensor::arange(things, (Kind::Int64, best.device()));
        let best_of = |all: &Tensor| all.index(&[Some(&rows), Some(&best)]);
        let (logits, token) = match cue {
            Cue::Memory => (best_of(&candidates), best_of(&mask_tokens)),
            Cue::Box => {
                let first = candidates.select(1, 0);
                (first.where_self(&self.is_stable(&first), &best_of(&candidates)), mask_tokens.select(1, 0))
            }
        };
        Decoded {
            logits: logits.to_kind(Kind::Float).where_scalarother(&is_in_view.unsqueeze(2), ABSENT),
            pointers: self.object_pointer_proj.forward(&token).where_self(&is_in_view, &self.no_object_pointer),
            is_in_view,
        }
    }

    /// `[things, 4, side / 4, side / 4]`.
    fn candidates(&self, features: &Features, picture: &Tensor, mask_tokens: &Tensor) -> Tensor {
        let side = features.coarse.size()[1];
        let doubled = self.upscale_conv1.forward(&picture.unflatten(1, [side, side]));
        let middle = self.upscale_layer_norm.of_sum(&features.middle, &doubled).gelu("none");
        let fine = (self.upscale_conv2.forward(&middle) + &features.fine).gelu("none");
        let filter = |(index, mlp): (i64, &Mlp)| mlp.forward(&mask_tokens.select(1, index));
        let filters: Vec<Tensor> = (0..).zip(&self.output_hypernetworks_mlps).map(filter).collect();
        Tensor::stack(&filters, 1).matmul(&fine.flatten(1, 2).transpose(1, 2)).unflatten(2, [4 * side, 4 * side])
    }

    /// Whether a mask stays much the same as its threshold moves.
    fn is_stable(&self, logits: &Tensor) -> Tensor {
        let area = |threshold: f64| logits.gt(threshold).sum_dim_intlist([1, 2].as_slice(), true, Kind::Float);
        area(self.stability_delta).ge_tensor(&(area(-self.stability_delta) * self.stability_threshold))
    }
}
