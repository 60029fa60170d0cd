//! The flags that name a corpus's bags.

use std::{num::NonZero, path::PathBuf};

use clap::Args;
use gamma_catalog::PackFolder;
use gamma_world::detector::DetectorKind;

use crate::{replay::Reading, shard::Shard};

#[derive(Args)]
pub struct Bags {
    /// Bags, or folders of them. Each has its reference.jsonl, or NAME.reference.jsonl beside a file
    #[arg(required = true)]
    pub bags: Vec<PathBuf>,
    /// A bundled pack's name, or a pack's folder
    #[arg(long)]
    pub pack: String,
    /// For a bag that has none, in its record or its reference
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub instruction: Option<String>,
    /// Take every Nth bag from the Ith, counting from 0, as one job of an array
    #[arg(long, value_name = "I/N", default_value = "0/1")]
    pub shard: Shard,
    /// Bags at a time [default: one for each core, or one with sam3]
    #[arg(long)]
    pub jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    pub reading: Reading,
}

impl Bags {
    pub fn detector(&self, pack: &PackFolder) -> DetectorKind {
        self.reading.detector.unwrap_or(pack.pack.spec().detector.default)
    }
}
