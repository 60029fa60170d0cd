//! How well each query fits its phrase.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{
    blocks::{head, norm},
    config::Detr,
    decoder::Decoded,
    text::Phrases,
};
use crate::{checkpoint::Weights, layers::Linear};

pub struct Scoring {
    query_proj: Linear,
    /// `[phrases, width, 1]`, in f32.
    phrases: Tensor,
}

impl Scoring {
    pub fn load(weights: &Weights, config: &Detr, Phrases { features, is_word, .. }: &Phrases) -> Result<Self> {
        let width = config.hidden_size;
        let text_mlp = head(weights, "text_mlp", &[width, config.intermediate_size, width])?;
        let words = norm(weights, "text_mlp_out_norm", config)?.of_sum(features, &text_mlp.forward(features));
        let total = |x: &Tensor| x.sum_dim_intlist(1, false, Kind::Float);
        let pooled = total(&(words * is_word.unsqueeze(2))) / total(&is_word.unsqueeze(2));
        let phrases = Linear::load(weights, "text_proj", width, width)?.forward(&weights.compute.adopt(&pooled));
        Ok(Self {
            query_proj: Linear::load(weights, "query_proj", width, width)?,
            phrases: phrases.to_kind(Kind::Float).unsqueeze(2) / (width as f64).sqrt(),
        })
    }

    /// `[phrases, queries]`. A query's own score is that of the best match even where the phrase is absent.
    pub fn forward(&self, decoded: &Decoded) -> Tensor {
        let logits = self.query_proj.forward(&decoded.queries).to_kind(Kind::Float).bmm(&self.phrases).squeeze_dim(2);
        logits.clamp(-12, 12).sigmoid() * &decoded.presence
    }
}
