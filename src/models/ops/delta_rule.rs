//! The gated delta rule: a memory of fixed size that each token decays, corrects and reads.

use tch::{Kind, Tensor};

use super::{WARP, groups_of};
use crate::{
    Compute,
    cuda::{Argument, Launch},
};

const HEADS_A_BLOCK: i64 = 4;
/// Tokens that the libtorch form solves at once.
const CHUNK: i64 = 64;

/// One layer's shape and its small weights, which are all f32.
pub struct DeltaRule {
    pub key_heads: i64,
    pub value_heads: i64,
    pub key: i64,
    pub value: i64,
    /// `[taps, channels]`.
    pub taps: Tensor,
    /// `exp(A_log)`.
    pub rate: Tensor,
    pub dt_bias: Tensor,
    pub norm: Tensor,
    pub epsilon: f64,
}

/// What one layer keeps of the tokens so far.
pub struct DeltaState {
    /// `[taps - 1, channels]`: the convolution's last inputs.
    pub inputs: Tensor,
    /// `[value_heads, value, key]`, in f32 whatever the precision, or long answers decay into repetition.
    pub memory: Tensor,
}

impl DeltaRule {
    /// A row of `projected` holds `in_proj_qkv`, `in_proj_z`, `in_proj_b` and `in_proj_a`. The state cannot be rolled back,
    /// so `lasting`, a tensor of one number, says how many tokens change it. Those after them are guesses.
    pub fn forward(&self, compute: &Compute, projected: &Tensor, lasting: &Tensor, state: &mut DeltaState) -> Tensor {
        match compute.gpu {
            Some(_) => self.on_gpu(compute, &projected.contiguous(), lasting, state),
            None => self.on_cpu(projected, lasting.int64_value(&[0]), state),
        }
    }

    fn on_cpu(&self, projected: &Tensor, lasting: i64, state: &mut DeltaState) -> Tensor {
        let (remembered, channels) = (state.inputs.size()[0], state.inputs.size()[1]);
        let parts = projected.split_with_sizes([channels, self.value_heads * self.value, 2 * self.value_heads], 1);
        let window = Tensor::cat(&[&state.inputs, &parts[0]], 0);
        state.inputs.copy_(&window.narrow(0, lasting, remembered));

        let qkv = self.convolve(&window);
        let mut read = vec![];
        let mut scan = |first: i64, end: i64, memory: &mut Tensor| {
            for start in (first..end).step_by(CHUNK as usize) {
                let chunk = |all: &Tensor| all.slice(0, start, end.min(start + CHUNK), 1);
                read.push(self.solve(&chunk(&qkv), &chunk(&parts[2]), memory));
            }
        };
        scan(0, lasting, &mut state.memory);
        scan(lasting, projected.size()[0], &mut state.memory.copy());
        // Unlike the model's other norms, this adds no 1 to its weight.
        Tensor::cat(&read, 0).rms_norm([self.value], Some(&self.norm), self.epsilon).flatten(1, 2) * parts[1].silu()
    }

    fn on_gpu(&self, compute: &Compute, projected: &Tensor, lasting: &Tensor, state: &DeltaState) -> Tensor {
        let (tokens, stride, channels) = (projected.size()[0], projected.size()[1], self.taps.size()[1]);
        let values = self.value_heads * self.value;
        assert_eq!(stride, channels + values + 2 * self.value_heads);
        let [qkv, read] = [channels, values].map(|width| Tensor::empty([tokens, width], (Kind::Float, compute.device)));
        let (gates, output) =
            (projected.narrow(1, channels, values), Tensor::empty([tokens, values], (compute.kind, compute.device)));
        let by_heads = |heads: i64| ([tokens, groups_of(HEADS_A_BLOCK, heads)], [WARP, HEADS_A_BLOCK]);
        let launch = |name, shape, tensors: &[&Tensor], numbers: Vec<Argument>| {
            let arguments: Vec<Argument> = tensors.iter().map(|it| (*it).into()).chain(numbers).collect();
            // SAFETY: each large tensor has a row for each token, laid out as just checked, and `lasting` is at most that.
            unsafe { self.launch(compute, name, shape, &arguments) };
        };
        let tensors = [&state.inputs, projected, &self.taps, &qkv];
        launch("convolve", by_heads(2 * self.key_heads + self.value_heads), &tensors, vec![stride.into()]);
        let tensors = [&qkv, projected, &self.rate, &self.dt_bias, lasting, &state.inputs, &state.memory, &read];
        launch("scan", ([self.value / 16, self.value_heads], [128, 1]), &tensors, vec![tokens.into(), stride.into()]);
        let tensors = [&read, &gates, &self.norm, &output];
        launch("gated_norm", by_heads(self.value_heads), &tensors, vec![stride.into(), self.epsilon.into()]);
        output
    }

    /// From `[taps - 1 + tokens, channels]` to each token's queries, keys and values.
    fn convolve(&self, window: &Tensor) -> Tensor {
        let taps = self.taps.size()[0];
        let tokens = window.size()[0] + 1 - taps;
        let terms = (0..taps).map(|tap| window.narrow(0, tap, tokens) * self.taps.get(tap));
        let [query, key, value] = self.heads(&terms.sum::<Tensor>().silu());
        let unit = |x: Tensor| &x * (x.square().sum_dim_intlist(-1, true, None) + 1e-6).rsqrt();
        let parts = [unit(query) / (self.key as f64).sqrt(), unit(key), value];
        Tensor::cat(&parts.map(|part| part.flatten(1, 2)), 1)
    }

    /// Each is `[tokens, heads, width]`.
    fn heads(&self, qkv: &Tensor) -> [Tensor; 3] {
        let keys = self.key_heads * self.key;
        let part = |first, heads, width| qkv.narrow(1, first, heads * width).unflatten(1, [heads, width]);
        [
            part(0, self.key_heads, self.key),
            part(keys, self.key_heads, self.key),
            part(2 * keys, self.value_heads, self.value),
        ]
    }

    /// A token's correction depends on the earlier ones linearly, so a chunk's are one triangular system. A row of
    /// `gates` holds each head's `b`, and then each head's `a`.
    fn solve(&self, qkv: &Tensor, gates: &Tensor, memory: &mut Tensor) -> Tensor {
        let [query, key, value] = self.heads(qkv).map(|part| part.transpose(0, 1));
        let [query, key] =
            [query, key].map(|it| it.repeat_interleave_self_int(self.value_heads / self.key_heads, 0, None));
        let [b, a] = [0, self.value_heads].map(|first| gates.narrow(1, first, self.value_heads));
        // Each is [heads, tokens, 1].
        let beta = b.sigmoid().tr().unsqueeze(-1);
        let log_decay = (-&self.rate * (a + &self.dt_bias).softplus()).cumsum(0, Kind::Double).tr().unsqueeze(-1);
        let factor = |log: Tensor| log.exp().to_kind(Kind::Float);
        let (since_start, to_end) =
            (factor(log_decay.shallow_clone()), factor(log_decay.narrow(1, -1, 1) - &log_decay));
        let between = factor(&log_decay - log_decay.mt()).tril(0);

        let surprise = &beta * (value - &since_start * key.matmul(&memory.mt()));
        let changes = (beta * key.matmul(&key.mt()) * &between).linalg_solve_triangular(&surprise, false, true, true);
        let read = &since_start * query.matmul(&memory.mt()) + (query.matmul(&key.mt()) * between).matmul(&changes);
        memory.copy_(&(&*memory * since_start.narrow(1, -1, 1) + changes.mt().matmul(&(key * to_end))));
        read.transpose(0, 1)
    }

    unsafe fn launch(
        &self,
        compute: &Compute,
        name: &'static str,
        (blocks, threads): ([i64; 2], [i64; 2]),
        arguments: &[Argument],
    ) {
        let constants = &[
            ("KEY_HEADS", self.key_heads),
            ("VALUE_HEADS", self.value_heads),
            ("KEY", self.key),
            ("VALUE", self.value),
            ("TAPS", self.taps.size()[0]),
        ];
        let launch =
            Launch { name, source: include_str!("delta_rule.cu"), kind: compute.kind, constants, blocks, threads };
        // SAFETY: the caller vouches for the arguments.
        compute.gpu.iter().for_each(|gpu| unsafe { gpu.launch(&launch, arguments) });
    }
}
