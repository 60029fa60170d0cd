//! The CLIP text encoder. It runs once, so each layer is loaded, used and dropped.

use anyhow::{Result, anyhow, ensure};
use tch::{Kind, Tensor};
use tokenizers::Tokenizer;

use super::config::{Config, Text};
use crate::{
    checkpoint::Weights,
    layers::{Linear, Mlp, Norm, Residual, split_heads},
    ops::RUN,
};

pub struct Phrases {
    pub tokens: Vec<Vec<u32>>,
    /// `[phrases, tokens, width]`.
    pub features: Tensor,
    /// `[phrases, tokens]`: 1, or 0 for padding.
    pub is_word: Tensor,
}

impl Phrases {
    pub fn encode(weights: &Weights, config: &Config, tokenizer: &Tokenizer, phrases: &[&str]) -> Result<Self> {
        let Text { vocab_size, hidden_size: width, max_position_embeddings: limit, .. } = config.text_config;
        let tokens = phrases.iter().map(|phrase| tokenize(tokenizer, phrase, &config.text_config));
        let tokens = tokens.collect::<Result<Vec<_>>>()?;
        // Padding is masked wherever it is read, so the shortest that the GPU's attention likes will do.
        let length = tokens.iter().map(Vec::len).fold(1, usize::max).next_multiple_of(RUN as usize).min(limit as usize);
        let table = |value: fn(&u32) -> i64| {
            let rows = tokens.iter().flat_map(|tokens| (0..length).map(move |at| tokens.get(at).map_or(0, value)));
            Tensor::from_slice(&rows.collect::<Vec<_>>()).view([-1, length as i64])
        };

        let model = weights.at("text_encoder.text_model");
        let words = model.get_on_host("embeddings.token_embedding.weight", &[vocab_size, width])?;
        let places = model.get_on_host("embeddings.position_embedding.weight", &[limit, width])?;
        let words = Tensor::embedding(&words, &table(|&token| token.into()), -1, false, false).to_kind(Kind::Float);
        let mut stream = Residual::new(weights.compute.adopt(&(words + places.narrow(0, 0, length as i64))));
        for index in 0..config.text_config.num_hidden_layers {
            layer(&model.at("encoder.layers").at(index), &config.text_config, &mut stream)?;
        }
        let normed = Norm::layer(&model, "final_layer_norm", width, config.text_config.layer_norm_eps)?;
        let projection = Linear::load(weights, "text_projection", width, config.width())?;
        let (features, is_word) = (projection.forward(&normed.forward(&stream.finish())), table(|_| 1));
        Ok(Self { tokens, features, is_word: weights.compute.adopt(&is_word) })
    }
}

fn tokenize(tokenizer: &Tokenizer, phrase: &str, config: &Text) -> Result<Vec<u32>> {
    let tokens = tokenizer.encode(phrase, true).map_err(|error| anyhow!(error))?.get_ids().to_vec();
    let (count, limit) = (tokens.len(), config.max_position_embeddings);
    ensure!(count as i64 <= limit, "the phrase \"{phrase}\" has {count} tokens, and SAM 3 reads {limit}; shorten it");
    ensure!(tokens.iter().all(|&token| i64::from(token) < config.vocab_size), "tokenizer.json is another model's");
    Ok(tokens)
}

fn layer(weights: &Weights, config: &Text, stream: &mut Residual) -> Result<()> {
    let (width, attention) = (config.hidden_size, weights.at("self_attn"));
    let qkv = Linear::load_stacked(&attention, &["q_proj", "k_proj", "v_proj"], width, width)?;
    let out_proj = Linear::load(&attention, "out_proj", width, width)?;
    let mlp =
        Mlp::load(&weights.at("mlp"), &["fc1", "fc2"], &[width, config.intermediate_size, width], config.hidden_act)?;
    stream.add(&Norm::layer(weights, "layer_norm1", width, config.layer_norm_eps)?, |x| {
        let qkv = qkv.forward(x).chunk(3, 2);
        let [queries, keys, values] = [0, 1, 2].map(|part| split_heads(&qkv[part], config.num_attention_heads));
        let causal =
            Tensor::scaled_dot_product_attention(&queries, &keys, &values, None::<Tensor>, 0.0, true, None, false);
        out_proj.forward(&causal.transpose(1, 2).flatten(2, 3))
    });
    stream.add(&Norm::layer(weights, "layer_norm2", width, config.layer_norm_eps)?, |x| mlp.forward(x));
    Ok(())
}
