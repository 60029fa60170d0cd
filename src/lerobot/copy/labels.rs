//! What a copy says of each episode.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A line of `meta/gamma/episodes.jsonl`. `docs/lerobot.md` describes each key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Labels {
    pub episode_index: u64,
    pub frames: u64,
    pub instruction: String,
    pub outcome: Outcome,
    pub reason: String,
    /// In order. A frame that is in none of them has no label.
    pub subtasks: Vec<Subtask>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Success,
    Failure,
    Unsure,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subtask {
    pub start_frame: u64,
    /// The first frame after it.
    pub end_frame: u64,
    /// With points.
    pub subgoal: String,
    pub words: String,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Labels {
    pub fn at(&self, frame: u64) -> Option<&Subtask> {
        let next = self.subtasks.partition_point(|subtask| subtask.end_frame <= frame);
        self.subtasks.get(next).filter(|subtask| subtask.start_frame <= frame)
    }

    /// Empty for a frame with no label.
    pub fn words_at(&self, frame: u64) -> &str {
        self.at(frame).map_or("", |subtask| &subtask.words)
    }
}
