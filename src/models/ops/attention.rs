//! Causal attention over a cache of keys and values, with fewer heads of those than of queries.

use tch::{Kind, Tensor};

use super::WARP;
use crate::{
    Compute,
    cuda::{Argument, Launch},
};

/// One token has fewer heads than a GPU has multiprocessors, so each head's keys are split among several blocks.
const BLOCKS_TO_FILL_A_GPU: i64 = 128;

/// Each is `[kv_heads, capacity, head]`.
pub struct KeysAndValues(pub Tensor, pub Tensor);

/// Where the tokens of a pass stand.
pub struct Places {
    /// `[tokens]`: their rows in the cache.
    pub slots: Tensor,
    /// `[tokens, pairs]`, in f32.
    pub angles: Tensor,
    /// `[tokens, rows of the cache]`, to be added to the scores. A short pass on a GPU needs none.
    pub mask: Option<Tensor>,
}

/// One layer's shape and its norms' weights, in f32.
pub struct CachedAttention {
    pub heads: i64,
    pub kv_heads: i64,
    pub head: i64,
    pub q_norm: Tensor,
    pub k_norm: Tensor,
    pub epsilon: f64,
}

impl CachedAttention {
    /// A row of `projected` holds a query and its gate for each head, then the keys, then the values.
    pub fn forward(&self, compute: &Compute, projected: &Tensor, places: &Places, cache: &mut KeysAndValues) -> Tensor {
        let projected = projected.contiguous();
        let gated_queries = projected.narrow(1, 0, 2 * self.heads * self.head).unflatten(1, [self.heads, 2, self.head]);
        let queries = match compute.gpu {
            Some(_) => self.place_on_gpu(compute, &projected, places, cache),
            None => self.place(&projected, &gated_queries.select(2, 0), places, cache),
        };
        let Some(mask) = &places.mask else { return self.attend_few(compute, &projected, &queries, cache, places) };
        (gated_queries.select(2, 1).sigmoid() * self.attend(compute, &queries, cache, mask)).flatten(1, 2)
    }

    /// Norms and turns queries and keys, and fills the cache. Gives the queries as `[heads, tokens, head]`.
    fn place(&self, projected: &Tensor, queries: &Tensor, places: &Places, cache: &mut KeysAndValues) -> Tensor {
        let pairs = places.angles.size()[1];
        let (cos, sin) = (places.angles.cos(), places.angles.sin());
        let turn = |x: &Tensor, weight| {
            let x = x.transpose(0, 1).rms_norm([self.head], Some(weight), self.epsilon);
            let (low, high, rest) = (x.narrow(2, 0, pairs), x.narrow(2, pairs, pairs), x.slice(2, 2 * pairs, None, 1));
            Tensor::cat(&[&low * &cos - &high * &sin, high * &cos + low * &sin, rest], 2)
        };
        let both = projected.slice(1, 2 * self.heads * self.head, None, 1).unflatten(1, [2, self.kv_heads, self.head]);
        let _ = cache.0.index_copy_(1, &places.slots, &turn(&both.select(1, 0), &self.k_norm));
        let _ = cache.1.index_copy_(1, &places.slots, &both.select(1, 1).transpose(0, 1));
        turn(queries, &self.q_norm)
    }

    fn place_on_gpu(&self, compute: &Compute, projected: &Tensor, places: &Places, cache: &KeysAndValues) -> Tensor {
        let tokens = projected.size()[0];
        let queries = Tensor::empty([self.heads, tokens, self.head], (compute.kind, compute.device));
        let (angles, slots) = (places.angles.contiguous(), places.slots.contiguous());
        let tensors = [projected, &self.q_norm, &self.k_norm, &angles, &slots, &queries, &cache.0, &cache.1];
        let numbers = [cache.0.size()[1].into(), self.epsilon.into()];
        let arguments: Vec<_> = tensors.into_iter().map(Into::into).chain(numbers).collect();
        let shape = ([tokens, self.heads + 2 * self.kv_heads], [WARP, 1]);
        // SAFETY: all are contiguous, with a row for each token. A session refuses a slot past the cache.
        unsafe { self.launch(compute, "place", places, shape, &arguments) };
        queries
    }

    /// Gives `[tokens, heads, head]`.
    fn attend(&self, compute: &Compute, queries: &Tensor, cache: &KeysAndValues, mask: &Tensor) -> Tensor {
        let (tokens, rows) = (mask.size()[0], mask.size()[1]);
        // The queries that share a head of keys are a batch. As heads of one batch, libtorch's kernel would ignore the
        // mask for the last query of 65, 129 and so on, which it takes for the one query of multi-query decoding.
        let queries = queries.reshape([self.kv_heads, -1, tokens, self.head]).transpose(0, 1);
        let group = queries.size()[0];
        let [keys, values] = [&cache.0, &cache.1].map(|all| all.narrow(1, 0, rows).expand([group, -1, -1, -1], false));
        let mask = Some(mask.expand([group, self.kv_heads, tokens, rows], false));
        let attended = if compute.gpu.is_some() {
            // By name, as libtorch would choose cuDNN's, which plans anew for each length.
            let attend = Tensor::internal_scaled_dot_product_efficient_attention;
            attend(&queries, &keys, &values, mask, false, 0.0, false, None).0
        } else {
            Tensor::scaled_dot_product_attention(&queries, &keys, &values, mask, 0.0, false, None, false)
        };
        attended.permute([2, 1, 0, 3]).flatten(1, 2)
    }

    /// Gives `[tokens, heads * head]`, gated.
    fn attend_few(
        &self,
        compute: &Compute,
        projected: &Tensor,
        queries: &Tensor,
        cache: &KeysAndValues,
        places: &Places,
    ) -> Tensor {
        let tokens = projected.size()[0];
        let output = Tensor::empty([tokens, self.heads * self.head], (compute.kind, compute.device));
        let splits = (BLOCKS_TO_FILL_A_GPU / (tokens * self.heads)).max(1);
        let parts = Tensor::empty([tokens, self.heads * splits, self.head + 2], (Kind::Float, compute.device));
        let slots = places.slots.contiguous();
        let tensors = [queries, &cache.0, &cache.1, &slots, &parts].map(Into::into);
        let attending: Vec<_> = tensors.into_iter().chain([cache.0.size()[1].into(), splits.into()]).collect();
        let joining = [projected.into(), (&parts).into(), (&output).into(), splits.into()];
        // SAFETY: as in `place_on_gpu`, which made the queries.
        unsafe {
            self.launch(compute, "attend_few", places, ([tokens, self.heads * splits], [WARP, 32]), &attending);
            self.launch(compute, "join_parts", places, ([tokens, self.heads], [self.head, 1]), &joining);
        }
        output
    }

    unsafe fn launch(
        &self,
        compute: &Compute,
        name: &'static str,
        places: &Places,
        (blocks, threads): ([i64; 2], [i64; 2]),
        arguments: &[Argument],
    ) {
        let constants = &[
            ("HEADS", self.heads),
            ("KV_HEADS", self.kv_heads),
            ("HEAD", self.head),
            ("PAIRS", places.angles.size()[1]),
        ];
        let launch =
            Launch { name, source: include_str!("attention.cu"), kind: compute.kind, constants, blocks, threads };
        // SAFETY: the caller vouches for the arguments.
        compute.gpu.iter().for_each(|gpu| unsafe { gpu.launch(&launch, arguments) });
    }
}
