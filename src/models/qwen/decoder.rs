//! The language model. It holds weights alone, so any number of sessions can share it.

use std::rc::Rc;

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{
    config::{Config, LayerType, Text},
    past::Past,
    projection::Projection,
};
use crate::{
    Compute,
    checkpoint::Weights,
    layers::{Norm, Residual},
    ops::{
        attention::{CachedAttention, Places},
        delta_rule::DeltaRule,
        low_rank::Correction,
        rotary::frequencies,
        swiglu::swiglu,
    },
};

/// The GPU's attention needs the rows of its mask to be a multiple of this long.
pub const MASK_ALIGNMENT: usize = 16;

pub struct Decoder {
    pub compute: Rc<Compute>,
    pub config: Text,
    /// On the host, where a look-up costs little and spares the GPU 2 GB.
    embed_tokens: Tensor,
    layers: Vec<Layer>,
    norm: Norm,
    pub lm_head: Tensor,
    frequencies: Tensor,
    /// For each frequency, the axis that turns it: time, row or column.
    axes: Tensor,
}

struct Layer {
    input_layernorm: Norm,
    mixer: Mixer,
    /// Among the layers with its kind of mixer.
    number: usize,
    post_attention_layernorm: Norm,
    /// Into and out of the mixer, and into and out of the MLP.
    projections: [Projection; 4],
}

enum Mixer {
    Linear(DeltaRule),
    Full(CachedAttention),
}

/// Consecutive tokens that go through the layers together.
pub struct Pass {
    /// `[tokens, width]`.
    pub embedded: Tensor,
    /// `[5, tokens]`: each one's time, row, column and slot in the cache, and how many of them last. The tokens after
    /// those are guesses, and leave no trace.
    pub places: Tensor,
    /// The last slot, plus one. A graph cannot know it.
    pub end: Option<usize>,
}

impl Decoder {
    pub fn load(root: &Weights, whole: &Config) -> Result<Self> {
        let (weights, config, compute) = (root.at("model.language_model"), &whole.text_config, root.compute);
        let table = [config.vocab_size, config.hidden_size];
        let sections = config.rope_parameters.mrope_section;
        let axis = |pair: i64| if pair / 3 < sections[pair as usize % 3] { pair % 3 } else { 0 };
        let axes: Vec<i64> = (0..config.turned_width() / 2).map(axis).collect();
        let layer = |weights: &Weights, index| Layer::load(weights, config, index as usize);
        Ok(Self {
            compute: Rc::clone(compute),
            config: config.clone(),
            embed_tokens: weights.get_on_host("embed_tokens.weight", &table)?,
            layers: weights.each("layers", config.layer_types.len() as i64, layer)?,
            norm: Norm::rms(compute, norm_weight(&weights, "norm", config.hidden_size)?, config.rms_norm_eps),
            lm_head: if whole.tie_word_embeddings {
                weights.get("embed_tokens.weight", &table)?
            } else {
                root.get("lm_head.weight", &table)?
            },
            frequencies: frequencies(compute, config.turned_width(), config.rope_parameters.rope_theta),
            axes: Tensor::from_slice(&axes).to(compute.device),
        })
    }

    pub fn projections(&self) -> impl Iterator<Item = [&Projection; 4]> {
        self.layers.iter().map(|layer| layer.projections.each_ref())
    }

    /// On the host.
    pub fn embed(&self, tokens: &[i64]) -> Tensor {
        self.embed_tokens.index_select(0, &Tensor::from_slice(tokens))
    }

    /// Each token's last hidden state, from which [`logits`] gives the next token's.
    pub fn forward(&self, pass: &Pass, adapter: &[[Option<Correction>; 4]], past: &mut Past) -> Tensor {
        let (compute, lasting) = (&self.compute, pass.places.get(4));
        let (places, mut stream) = (self.places(pass), Residual::new(pass.embedded.shallow_clone()));
        for (layer, corrections) in self.layers.iter().zip(adapter) {
            layer.forward(compute, &mut stream, corrections, |projected| match &layer.mixer {
                Mixer::Linear(rule) => {
                    rule.forward(compute, projected, &lasting, &mut past.states.of_layer(layer.number))
                }
                Mixer::Full(attention) => {
                    attention.forward(compute, projected, &places, &mut past.caches[layer.number])
                }
            });
        }
        self.norm.forward(&stream.finish())
    }

    fn places(&self, pass: &Pass) -> Places {
        let slots = pass.places.get(3);
        let mask = pass.end.map(|end| {
            let rows = Tensor::arange(end.next_multiple_of(MASK_ALIGNMENT) as i64, (Kind::Int64, self.compute.device));
            rows.le_tensor(&slots.unsqueeze(1)).to_kind(self.compute.kind).log()
        });
        Places { angles: (pass.places.index_select(0, &self.axes).tr() * &self.frequencies).contiguous(), slots, mask }
    }
}

/// In f32, as in bf16 the likeliest tokens would often tie. `head` has a row for each token that may be chosen.
pub fn logits(hidden: &Tensor, head: &Tensor) -> Tensor {
    if hidden.kind() == Kind::Float { hidden.mm(&head.tr()) } else { hidden.mm_dtype(&head.tr(), Kind::Float) }
}

impl Layer {
    fn load(weights: &Weights, config: &Text, index: usize) -> Result<Self> {
        let kind = config.layer_types[index];
        let Text { hidden_size: width, intermediate_size: inner, rms_norm_eps: epsilon, .. } = *config;
        let (mixer, into, out_of) = match kind {
            LayerType::LinearAttention => linear_attention(weights, config)?,
            LayerType::FullAttention => full_attention(weights, config)?,
        };
        let norm = |name| anyhow::Ok(Norm::rms(weights.compute, norm_weight(weights, name, width)?, epsilon));
        Ok(Self {
            input_layernorm: norm("input_layernorm")?,
            mixer,
            number: config.layer_types[..index].iter().filter(|it| **it == kind).count(),
            post_attention_layernorm: norm("post_attention_layernorm")?,
            projections: [
                into,
                out_of,
                Projection::load(weights, width, &[("mlp.gate_proj", inner), ("mlp.up_proj", inner)])?,
                Projection::load(weights, inner, &[("mlp.down_proj", width)])?,
            ],
        })
    }

    fn forward(
        &self,
        compute: &Compute,
        stream: &mut Residual,
        corrections: &[Option<Correction>; 4],
        mix: impl FnOnce(&Tensor) -> Tensor,
    ) {
        let project = |at: usize, x: &Tensor| self.projections[at].forward(compute, x, &corrections[at]);
        stream.add(&self.input_layernorm, |x| project(1, &mix(&project(0, x))));
        stream.add(&self.post_attention_layernorm, |x| project(3, &swiglu(compute, &project(2, x))));
    }
}

fn linear_attention(weights: &Weights, config: &Text) -> Result<(Mixer, Projection, Projection)> {
    let inputs = [
        ("linear_attn.in_proj_qkv", config.delta_channels()),
        ("linear_attn.in_proj_z", config.delta_values()),
        ("linear_attn.in_proj_b", config.linear_num_value_heads),
        ("linear_attn.in_proj_a", config.linear_num_value_heads),
    ];
    Ok((
        Mixer::Linear(delta_rule(&weights.at("linear_attn"), config)?),
        Projection::load(weights, config.hidden_size, &inputs)?,
        Projection::load(weights, config.delta_values(), &[("linear_attn.out_proj", config.hidden_size)])?,
    ))
}

fn delta_rule(weights: &Weights, config: &Text) -> Result<DeltaRule> {
    let (value_heads, value) = (config.linear_num_value_heads, config.linear_value_head_dim);
    let taps = weights.get_f32("conv1d.weight", &[config.delta_channels(), 1, config.linear_conv_kernel_dim])?;
    Ok(DeltaRule {
        key_heads: config.linear_num_key_heads,
        value_heads,
        key: config.linear_key_head_dim,
        value,
        taps: taps.squeeze_dim(1).tr().contiguous(),
        rate: weights.get_f32("A_log", &[value_heads])?.exp(),
        dt_bias: weights.get_f32("dt_bias", &[value_heads])?,
        norm: weights.get_f32("norm.weight", &[value])?,
        epsilon: config.rms_norm_eps,
    })
}

fn full_attention(weights: &Weights, config: &Text) -> Result<(Mixer, Projection, Projection)> {
    let Text { num_attention_heads: heads, num_key_value_heads: kv_heads, head_dim: head, .. } = *config;
    let (q_norm, k_norm) =
        (norm_weight(weights, "self_attn.q_norm", head)?, norm_weight(weights, "self_attn.k_norm", head)?);
    let inputs = [
        ("self_attn.q_proj", 2 * heads * head),
        ("self_attn.k_proj", kv_heads * head),
        ("self_attn.v_proj", kv_heads * head),
    ];
    Ok((
        Mixer::Full(CachedAttention { heads, kv_heads, head, q_norm, k_norm, epsilon: config.rms_norm_eps }),
        Projection::load(weights, config.hidden_size, &inputs)?,
        Projection::load(weights, heads * head, &[("self_attn.o_proj", config.hidden_size)])?,
    ))
}

/// These norms store their weight less one.
fn norm_weight(weights: &Weights, name: &str, width: i64) -> Result<Tensor> {
    Ok(weights.at(name).get_f32("weight", &[width])? + 1.0)
}
