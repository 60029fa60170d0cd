//! The linear-attention mixer. Its state cannot be rolled back, so a pass says beforehand which tokens are to last.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::config::Text;
use crate::{Compute, checkpoint::Weights, ops::delta_rule::DeltaRule};

pub struct DeltaNet(DeltaRule);

pub struct State {
    /// `[taps - 1, channels]`: the convolution's last inputs.
    inputs: Tensor,
    /// In f32 whatever the precision, or long answers decay into repetition.
    memory: Tensor,
}

/// The state after the last lasting token, and the state after a prefix that later prompts may share.
pub struct States {
    current: State,
    saved: State,
}

/// Counts of a pass's tokens.
#[derive(Clone, Copy)]
pub struct Marks {
    pub save_after: Option<i64>,
    /// The tokens after these are guesses, and leave no trace.
    pub lasting: i64,
}

impl States {
    pub fn new(compute: &Compute, config: &Text) -> Self {
        let state = || State {
            inputs: compute.zeros(&[config.linear_conv_kernel_dim - 1, config.delta_channels()]),
            memory: compute.zeros_f32(&[
                config.linear_num_value_heads,
                config.linear_value_head_dim,
                config.linear_key_head_dim,
            ]),
        };
        Self { current: state(), saved: state() }
    }

    pub fn clear(&mut self) {
        let _ = (self.current.inputs.zero_(), self.current.memory.zero_());
    }

    pub fn restore(&mut self) {
        self.current.inputs.copy_(&self.saved.inputs);
        self.current.memory.copy_(&self.saved.memory);
    }
}

impl DeltaNet {
    pub fn load(weights: &Weights, config: &Text) -> Result<Self> {
        let (value_heads, value) = (config.linear_num_value_heads, config.linear_value_head_dim);
        let taps = weights.get_f32("conv1d.weight", &[config.delta_channels(), 1, config.linear_conv_kernel_dim])?;
        Ok(Self(DeltaRule {
            key_heads: config.linear_num_key_heads,
            value_heads,
            key: config.linear_key_head_dim,
            value,
            taps: taps.squeeze_dim(1).tr().contiguous(),
            rate: weights.get_f32("A_log", &[value_heads])?.exp(),
            dt_bias: weights.get_f32("dt_bias", &[value_heads])?,
            norm: weights.get_f32("norm.weight", &[value])?,
            epsilon: config.rms_norm_eps,
        }))
    }

    /// A row of `projected` holds `in_proj_qkv`, `in_proj_z`, `in_proj_b` and `in_proj_a`.
    pub fn forward(&self, compute: &Compute, projected: &Tensor, marks: Marks, states: &mut States) -> Tensor {
        let (rule, States { current, saved }) = (&self.0, states);
        let (tokens, remembered) = (projected.size()[0], current.inputs.size()[0]);
        let widths = [current.inputs.size()[1], rule.value_heads * rule.value, 2 * rule.value_heads];
        let parts = projected.split_with_sizes(widths, 1);
        let window = Tensor::cat(&[&current.inputs, &parts[0]], 0);
        let qkv = rule.convolve(compute, &window);

        let read = Tensor::empty([tokens, rule.value_heads, rule.value], (Kind::Float, compute.device));
        let scan = |first: i64, end: i64, memory: &mut Tensor| {
            let [qkv, gates, mut read] = [&qkv, &parts[2], &read].map(|rows| rows.slice(0, first, end, 1));
            rule.scan(compute, &qkv, &gates, memory, &mut read);
        };
        if let Some(count) = marks.save_after {
            scan(0, count, &mut current.memory);
            saved.memory.copy_(&current.memory);
            saved.inputs.copy_(&window.narrow(0, count, remembered));
        }
        scan(marks.save_after.unwrap_or(0), marks.lasting, &mut current.memory);
        current.inputs.copy_(&window.narrow(0, marks.lasting, remembered));
        if marks.lasting < tokens {
            scan(marks.lasting, tokens, &mut current.memory.copy());
        }
        rule.gated_norm(compute, &read, &parts[1])
    }
}
