//! The detection decoder: queries refine their boxes, and one more token says whether the phrase is there at all.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{
    blocks::{Attention, PhraseAttention, head, mlp, norm},
    config::{Config, Detr},
    positions::SineCode,
    text::Phrases,
};
use crate::{
    checkpoint::Weights,
    layers::{Mlp, Norm},
};

pub struct Decoded {
    /// `[phrases, queries, width]`.
    pub queries: Tensor,
    /// `[phrases, queries, 4]` in f32: the centre's x and y, the width and the height, from 0 to 1.
    pub boxes: Tensor,
    /// `[phrases, 1]` in f32, from 0 to 1.
    pub presence: Tensor,
}

pub struct Decoder {
    layers: Vec<Layer>,
    /// The presence token, and then the queries.
    first_tokens: Tensor,
    first_boxes: Tensor,
    code: SineCode,
    ref_point_head: Mlp,
    box_bias: BoxBias,
    output_layer_norm: Norm,
    box_head: Mlp,
    presence_layer_norm: Norm,
    presence_head: Mlp,
}

impl Decoder {
    pub fn load(weights: &Weights, whole: &Config, phrases: &Phrases) -> Result<Self> {
        let (config, width) = (&whole.detr_decoder_config, whole.width());
        let tokens = [("presence_token.weight".into(), 1), ("query_embed.weight".into(), config.num_queries)];
        let for_each_phrase = |tensor: Tensor| tensor.repeat([phrases.tokens.len() as i64, 1, 1]);
        Ok(Self {
            layers: weights.each("layers", config.num_layers, |weights, _| Layer::load(weights, config, phrases))?,
            first_tokens: for_each_phrase(weights.get_stacked(&tokens, &[width])?),
            first_boxes: for_each_phrase(
                weights.get_f32("reference_points.weight", &[config.num_queries, 4])?.sigmoid(),
            ),
            code: SineCode::new(weights.compute, width),
            ref_point_head: head(weights, "ref_point_head", &[2 * width, width, width])?,
            box_bias: BoxBias::load(weights, whole)?,
            output_layer_norm: norm(weights, "output_layer_norm", config)?,
            box_head: head(weights, "box_head", &[width, width, width, 4])?,
            presence_layer_norm: norm(weights, "presence_layer_norm", config)?,
            presence_head: head(weights, "presence_head", &[width, width, width, 1])?,
        })
    }

    pub fn forward(&self, picture: &Tensor, positions: &Tensor) -> Decoded {
        let placed = picture + positions;
        let queries_of = |tokens: &Tensor| self.output_layer_norm.forward(&tokens.slice(1, 1, None, 1));
        let (mut tokens, mut boxes) = (self.first_tokens.shallow_clone(), self.first_boxes.shallow_clone());
        for layer in &self.layers {
            let y_first = Tensor::cat(&[boxes.narrow(2, 0, 2).flip(2), boxes.narrow(2, 2, 2)], 2);
            let places = self.ref_point_head.forward(&self.code.of(&y_first).to_kind(tokens.kind()));
            let bias = self.box_bias.forward(&boxes, tokens.kind());
            tokens = layer.forward(&tokens, &with_presence_row(&places), [&placed, picture], &bias);
            boxes = (inverse_sigmoid(&boxes) + self.box_head.forward(&queries_of(&tokens))).sigmoid();
        }
        let presence = self.presence_head.forward(&self.presence_layer_norm.forward(&tokens.select(1, 0)));
        Decoded {
            queries: queries_of(&tokens),
            boxes,
            presence: presence.to_kind(Kind::Float).clamp(-10, 10).sigmoid(),
        }
    }
}

struct Layer {
    self_attn: Attention,
    text_cross_attn: PhraseAttention,
    vision_cross_attn: Attention,
    mlp: Mlp,
    /// One after each of those.
    norms: [Norm; 4],
}

impl Layer {
    fn load(weights: &Weights, config: &Detr, phrases: &Phrases) -> Result<Self> {
        let norm = |name| norm(weights, &format!("{name}_layer_norm"), config);
        Ok(Self {
            self_attn: Attention::load(weights, "self_attn", config)?,
            text_cross_attn: PhraseAttention::load(weights, "text_cross_attn", config, phrases)?,
            vision_cross_attn: Attention::load(weights, "vision_cross_attn", config)?,
            mlp: mlp(weights, config)?,
            norms: [norm("self_attn")?, norm("text_cross_attn")?, norm("vision_cross_attn")?, norm("mlp")?],
        })
    }

    fn forward(&self, x: &Tensor, places: &Tensor, [keys, values]: [&Tensor; 2], bias: &Tensor) -> Tensor {
        let placed = x + places;
        let x = self.norms[0].of_sum(x, &self.self_attn.forward(&placed, &placed, x, None));
        let x = self.norms[1].of_sum(&x, &self.text_cross_attn.forward(&(&x + places)));
        let x = self.norms[2].of_sum(&x, &self.vision_cross_attn.forward(&(&x + places), keys, values, Some(bias)));
        self.norms[3].of_sum(&x, &self.mlp.forward(&x))
    }
}

/// Draws each query to the part of the picture around its box.
struct BoxBias {
    /// For x and for y.
    embed: [Mlp; 2],
    /// `[grid, 1]`, from 0 to 1.
    lines: Tensor,
}

impl BoxBias {
    fn load(weights: &Weights, config: &Config) -> Result<Self> {
        let widths = [2, config.width(), config.detr_decoder_config.num_attention_heads];
        Ok(Self {
            embed: [head(weights, "box_rpb_embed_x", &widths)?, head(weights, "box_rpb_embed_y", &widths)?],
            lines: weights.compute.count(config.grid()).unsqueeze(1) / config.grid() as f64,
        })
    }

    /// `[phrases, heads, 1 + queries, grid * grid]`.
    fn forward(&self, boxes: &Tensor, kind: Kind) -> Tensor {
        let (centre, half) = (boxes.narrow(2, 0, 2), boxes.narrow(2, 2, 2) * 0.5);
        // [phrases, queries, axis, grid, edge]
        let offsets = (&self.lines - Tensor::stack(&[&centre - &half, centre + half], -1).unsqueeze(3)) * 8.0;
        let offsets = (offsets.sign() * offsets.abs().log1p() / 8.0_f64.ln()).to_kind(kind);
        let [x, y] = [0, 1].map(|axis| {
            let by_head = self.embed[axis].forward(&offsets.select(2, axis as i64)).permute([0, 3, 1, 2]);
            with_presence_row(&by_head).contiguous()
        });
        (y.unsqueeze(4) + x.unsqueeze(3)).flatten(3, 4)
    }
}

/// The presence token has no box, and so zeros.
fn with_presence_row(by_query: &Tensor) -> Tensor {
    by_query.constant_pad_nd([0, 0, 1, 0])
}

fn inverse_sigmoid(x: &Tensor) -> Tensor {
    (x.clamp_min(1e-3) / (x.neg() + 1.0).clamp_min(1e-3)).log()
}
