//! What the layers keep of the tokens that they have read.

use super::config::{LayerType, Text};
use crate::{
    Compute,
    ops::{attention::KeysAndValues, delta_rule::DeltaState},
};

pub struct Past {
    /// Of each full-attention layer. A row can be written again, so these need never be saved.
    pub caches: Vec<KeysAndValues>,
    pub states: States,
}

/// The states of all the linear-attention layers, stacked so that they are saved in one copy.
pub struct States(DeltaState);

impl Past {
    /// `capacity` is the number of tokens that the caches hold.
    pub fn new(compute: &Compute, config: &Text, capacity: usize) -> Self {
        let shape = [config.num_key_value_heads, capacity as i64, config.head_dim];
        let cache = |_| KeysAndValues(compute.zeros(&shape), compute.zeros(&shape));
        Self {
            caches: (0..config.layers_of(LayerType::FullAttention)).map(cache).collect(),
            states: States::new(compute, config),
        }
    }
}

impl States {
    pub fn new(compute: &Compute, config: &Text) -> Self {
        let layers = config.layers_of(LayerType::LinearAttention);
        let (heads, value, key) =
            (config.linear_num_value_heads, config.linear_value_head_dim, config.linear_key_head_dim);
        Self(DeltaState {
            inputs: compute.zeros(&[layers, config.linear_conv_kernel_dim - 1, config.delta_channels()]),
            memory: compute.zeros_f32(&[layers, heads, value, key]),
        })
    }

    /// A view of one layer's, by its number among the linear ones.
    pub fn of_layer(&self, number: usize) -> DeltaState {
        DeltaState { inputs: self.0.inputs.get(number as i64), memory: self.0.memory.get(number as i64) }
    }

    pub fn clear(&mut self) {
        let _ = (self.0.inputs.zero_(), self.0.memory.zero_());
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.0.inputs.copy_(&other.0.inputs);
        self.0.memory.copy_(&other.0.memory);
    }
}
