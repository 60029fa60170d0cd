//! The gated delta rule: a memory of fixed size that each token decays, corrects and reads.

use tch::{Kind, Tensor};

use super::{WARP, groups_of};
use crate::{Compute, cuda::Launch};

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

impl DeltaRule {
    /// From `[taps - 1 + tokens, channels]` to each token's queries, keys and values in f32, ready for [`Self::scan`].
    pub fn convolve(&self, compute: &Compute, window: &Tensor) -> Tensor {
        let (taps, channels) = (self.taps.size()[0], self.taps.size()[1]);
        let tokens = window.size()[0] + 1 - taps;
        if compute.gpu.is_none() {
            let terms = (0..taps).map(|tap| window.narrow(0, tap, tokens) * self.taps.get(tap));
            let [query, key, value] = self.heads(&terms.sum::<Tensor>().silu());
            let unit = |x: Tensor| &x * (x.square().sum_dim_intlist(-1, true, None) + 1e-6).rsqrt();
            let parts = [unit(query) / (self.key as f64).sqrt(), unit(key), value];
            return Tensor::cat(&parts.map(|part| part.flatten(1, 2)), 1);
        }
        let (window, output) = (window.contiguous(), Tensor::empty([tokens, channels], (Kind::Float, compute.device)));
        let blocks = [tokens, groups_of(HEADS_A_BLOCK, 2 * self.key_heads + self.value_heads)];
        let arguments = [&window, &self.taps, &output].map(Into::into);
        // SAFETY: all three are contiguous, with `channels` numbers a row.
        unsafe { self.launch(compute, "convolve", blocks, [WARP, HEADS_A_BLOCK], &arguments) };
        output
    }

    /// Takes `memory`, `[value_heads, value, key]` in f32, through the tokens, and puts what each reads in `output`.
    /// A row of `gates` holds each head's `b`, and then each head's `a`.
    pub fn scan(&self, compute: &Compute, qkv: &Tensor, gates: &Tensor, memory: &mut Tensor, output: &mut Tensor) {
        let tokens = qkv.size()[0];
        if compute.gpu.is_none() {
            for first in (0..tokens).step_by(CHUNK as usize) {
                let chunk = |all: &Tensor| all.slice(0, first, first + CHUNK, 1);
                chunk(output).copy_(&self.solve(&chunk(qkv), &chunk(gates), memory));
            }
        } else if tokens > 0 {
            assert!(qkv.is_contiguous() && output.is_contiguous() && gates.stride()[1] == 1);
            let tensors = [qkv, gates, &self.rate, &self.dt_bias, memory, output].map(Into::into);
            let arguments: Vec<_> = tensors.into_iter().chain([tokens.into(), gates.stride()[0].into()]).collect();
            // SAFETY: each tensor has a row for each token, laid out as just checked.
            unsafe { self.launch(compute, "scan", [self.value / 16, self.value_heads], [128, 1], &arguments) };
        }
    }

    /// Norms each head of what was read, and gates it. Unlike the model's other norms, it adds no 1 to its weight.
    pub fn gated_norm(&self, compute: &Compute, read: &Tensor, gates: &Tensor) -> Tensor {
        if compute.gpu.is_none() {
            return read.rms_norm([self.value], Some(&self.norm), self.epsilon).flatten(1, 2) * gates.silu();
        }
        assert!(read.is_contiguous() && gates.stride()[1] == 1);
        let output = Tensor::empty(gates.size(), (compute.kind, compute.device));
        let blocks = [read.size()[0], groups_of(HEADS_A_BLOCK, self.value_heads)];
        let tensors = [read, gates, &self.norm, &output].map(Into::into);
        let arguments: Vec<_> = tensors.into_iter().chain([gates.stride()[0].into(), self.epsilon.into()]).collect();
        // SAFETY: each large tensor has a row for each token, laid out as just checked.
        unsafe { self.launch(compute, "gated_norm", blocks, [WARP, HEADS_A_BLOCK], &arguments) };
        output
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

    /// A token's correction depends on the earlier ones linearly, so a chunk's are one triangular system.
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
        blocks: [i64; 2],
        threads: [i64; 2],
        arguments: &[crate::cuda::Argument],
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
