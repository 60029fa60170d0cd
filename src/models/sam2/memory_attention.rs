//! A new frame's features, as they look to a thing's memories.

use std::rc::Rc;

use anyhow::Result;
use tch::{Kind, Tensor};

use super::config::{Config, DEFAULT_EPSILON, MEMORY_WIDTH, WIDTH};
use crate::{
    Compute,
    checkpoint::Weights,
    layers::{Activation, Linear, Mlp, Norm, Residual, attend},
    ops::rotary::{Turns, rotate, rotate_in_place},
};

/// What one thing recalls, as `[tokens, 64]`: whole frames first, and then its pointers.
pub struct Recall {
    pub values: Tensor,
    /// The same, with each token's place and age added.
    pub keys: Tensor,
    pub frames: i64,
}

struct Layer {
    layer_norms: Vec<Norm>,
    self_qkv: Linear,
    self_o_proj: Linear,
    q_proj: Linear,
    k_proj: Linear,
    v_proj: Linear,
    o_proj: Linear,
    mlp: Mlp,
}

impl Layer {
    fn load(weights: &Weights, inner: i64) -> Result<Self> {
        let (own, cross) = (weights.at("self_attn"), weights.at("cross_attn_image"));
        let norm = |number| Norm::layer(weights, &format!("layer_norm{number}"), WIDTH, DEFAULT_EPSILON);
        Ok(Self {
            layer_norms: (1..=3).map(norm).collect::<Result<_>>()?,
            self_qkv: Linear::load_stacked(&own, &["q_proj", "k_proj", "v_proj"], WIDTH, WIDTH)?,
            self_o_proj: Linear::load(&own, "o_proj", WIDTH, WIDTH)?,
            q_proj: Linear::load(&cross, "q_proj", WIDTH, WIDTH)?,
            k_proj: Linear::load(&cross, "k_proj", MEMORY_WIDTH, WIDTH)?,
            v_proj: Linear::load(&cross, "v_proj", MEMORY_WIDTH, WIDTH)?,
            o_proj: Linear::load(&cross, "o_proj", WIDTH, WIDTH)?,
            mlp: Mlp::load(weights, &["linear1", "linear2"], &[WIDTH, inner, WIDTH], Activation::Relu)?,
        })
    }

    fn attend_to_itself(&self, compute: &Compute, tokens: &Tensor, turns: &Turns) -> Tensor {
        let qkv = rotate(compute, self.self_qkv.forward(tokens), turns).unsqueeze(1).chunk(3, 3);
        self.self_o_proj.forward(&attend(&qkv[0], &qkv[1], &qkv[2], None))
    }

    fn attend_to_memory(&self, compute: &Compute, tokens: &Tensor, recalls: &[Recall], turns: &Turns) -> Tensor {
        let queries = self.q_proj.forward(tokens);
        rotate_in_place(compute, &queries, WIDTH, turns);
        let count = queries.size()[1];
        let queries = queries.expand([recalls.len() as i64, count, WIDTH], false);
        let keys_of = |recall: &Recall| {
            let keys = self.k_proj.forward(&recall.keys);
            // A pointer has no place in the picture, and is not turned.
            rotate_in_place(compute, &keys.narrow(0, 0, recall.frames * count).view([-1, count, WIDTH]), WIDTH, turns);
            keys
        };
        let attended = if compute.gpu.is_some() {
            self.attend_in_batches(&queries, recalls, keys_of)
        } else {
            // Weights sum to 1, so the values can be mixed before they are widened, which is a quarter of the work.
            let mix = |(index, recall): (i64, &Recall)| {
                let scores = (queries.get(index) / (WIDTH as f64).sqrt()).matmul(&keys_of(recall).tr());
                scores.softmax(1, Kind::Float).matmul(&recall.values)
            };
            self.v_proj.forward(&Tensor::stack(&(0..).zip(recalls).map(mix).collect::<Vec<_>>(), 0))
        };
        self.o_proj.forward(&attended)
    }

    /// Neighbours that recall equally much share a kernel, as one thing alone would leave half of a GPU idle.
    fn attend_in_batches(&self, queries: &Tensor, recalls: &[Recall], keys_of: impl Fn(&Recall) -> Tensor) -> Tensor {
        let (mut attended, mut first) = (vec![], 0);
        for batch in recalls.chunk_by(|one, next| one.keys.size() == next.keys.size()) {
            let keys = Tensor::stack(&batch.iter().map(&keys_of).collect::<Vec<_>>(), 0);
            let values = self.v_proj.forward(&Tensor::stack(&batch.iter().map(|it| &it.values).collect::<Vec<_>>(), 0));
            let queries = queries.narrow(0, first, batch.len() as i64).contiguous();
            attended.push(attend(&queries.unsqueeze(1), &keys.unsqueeze(1), &values.unsqueeze(1), None));
            first += batch.len() as i64;
        }
        Tensor::cat(&attended, 0)
    }
}

pub struct MemoryAttention {
    compute: Rc<Compute>,
    layers: Vec<Layer>,
    layer_norm: Norm,
}

impl MemoryAttention {
    pub fn load(weights: &Weights, config: &Config) -> Result<Self> {
        let layer = |weights: &Weights, _| Layer::load(weights, config.memory_attention_feed_forward_hidden_size);
        Ok(Self {
            compute: Rc::clone(weights.compute),
            layers: weights.each("layers", config.memory_attention_num_layers, layer)?,
            layer_norm: Norm::layer(weights, "layer_norm", WIDTH, DEFAULT_EPSILON)?,
        })
    }

    /// From `[1, tokens, 256]` to a row for each thing. All share the work up to the first look at a memory.
    pub fn forward(&self, tokens: Tensor, recalls: &[Recall], turns: &Turns) -> Tensor {
        let mut stream = Residual::new(tokens);
        for layer in &self.layers {
            stream.add(&layer.layer_norms[0], |it| layer.attend_to_itself(&self.compute, it, turns));
            stream.add(&layer.layer_norms[1], |it| layer.attend_to_memory(&self.compute, it, recalls, turns));
            stream.add(&layer.layer_norms[2], |it| layer.mlp.forward(it));
        }
        self.layer_norm.forward(&stream.finish())
    }
}
