//! What is remembered of one thing as it is followed. Its size does not grow with the video's length.

use std::{collections::VecDeque, iter};

use anyhow::Result;
use tch::Tensor;

use super::{
    config::{Config, MEMORY_WIDTH, WIDTH},
    memory_attention::Recall,
    positions::sine_times,
};
use crate::{Compute, checkpoint::Weights, layers::Linear};

/// One thing in one frame.
pub(super) struct Memory {
    /// `[tokens, 64]`.
    pub tokens: Tensor,
    /// `[256]`.
    pub pointer: Tensor,
}

pub struct Memories {
    pub(super) marked: Memory,
    /// The newest first.
    recent: VecDeque<Memory>,
    frames_since_marked: i64,
}

impl Memories {
    pub(super) fn new(marked: Memory) -> Self {
        Self { marked, recent: VecDeque::new(), frames_since_marked: 0 }
    }
}

/// How memories are told their age, and how many are kept.
pub(super) struct Ages {
    /// A row for each age from one frame on. The last is the marked frame's.
    frame_ages: Tensor,
    pointer_projection: Linear,
    pub recent_frames: usize,
    recent_pointers: usize,
}

impl Ages {
    pub fn load(model: &Weights, config: &Config) -> Result<Self> {
        let frame_ages = model.get("memory_temporal_positional_encoding", &[config.num_maskmem, 1, 1, MEMORY_WIDTH])?;
        Ok(Self {
            frame_ages: frame_ages.squeeze_dim(1),
            pointer_projection: Linear::load(
                model,
                "temporal_positional_encoding_projection_layer",
                WIDTH,
                MEMORY_WIDTH,
            )?,
            recent_frames: config.num_maskmem as usize - 1,
            recent_pointers: config.max_object_pointers_in_encoder as usize - 1,
        })
    }

    pub fn add(&self, memories: &mut Memories, memory: Memory) {
        memories.recent.push_front(memory);
        memories.recent.truncate(self.recent_frames.max(self.recent_pointers));
        memories.frames_since_marked += 1;
    }

    /// For the next frame. `positions` is `[tokens, 64]`.
    pub fn recall(&self, compute: &Compute, memories: &Memories, positions: &Tensor) -> Recall {
        let with_marked = |most: usize| memories.recent.iter().take(most).chain(iter::once(&memories.marked));

        let frames = Tensor::stack(&with_marked(self.recent_frames).map(|it| &it.tokens).collect::<Vec<_>>(), 0);
        let count = frames.size()[0];
        let frame_ages = Tensor::cat(&[self.frame_ages.narrow(0, 0, count - 1), self.frame_ages.narrow(0, -1, 1)], 0);
        let placed_frames = &frames + (positions + frame_ages);

        let pointers = Tensor::stack(&with_marked(self.recent_pointers).map(|it| &it.pointer).collect::<Vec<_>>(), 0);
        let ages = compute.count(pointers.size()[0]) + 1.0;
        let _ = ages.get(-1).fill_(memories.frames_since_marked + 1);
        let waves = sine_times(compute, &(ages / self.recent_pointers as f64), WIDTH);
        // A pointer is cut into four tokens.
        let pointers = pointers.view([-1, WIDTH / MEMORY_WIDTH, MEMORY_WIDTH]);
        let placed_pointers = &pointers + self.pointer_projection.forward(&compute.adopt(&waves)).unsqueeze(1);

        let joined = |frames: Tensor, pointers: Tensor| Tensor::cat(&[frames.flatten(0, 1), pointers.flatten(0, 1)], 0);
        Recall { values: joined(frames, pointers), keys: joined(placed_frames, placed_pointers), frames: count }
    }
}
