//! A line of the bank, and the hash that chains it to the line before.

use gamma_world::stamp::Stamp;
use sha2::{Digest, Sha256};

use crate::{canonical, event::Event};

/// An admitted event.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub event: Event,
    pub text: String,
    /// When its evidence came true.
    pub happened: Stamp,
    pub source: Source,
}

impl Entry {
    /// The bytes that the hash chain covers, and that the bank's file stores. `docs/formats.md` defines them.
    pub fn canonical_json(&self) -> String {
        let source = match self.source {
            Source::Writer => "Writer",
            Source::Harness => "Harness",
            Source::Operator => "Operator",
            Source::Model => "Model",
        };
        canonical::entry(&self.event, &self.text, self.happened, source)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Writer,
    /// The writer missed it, and the harness raised it.
    Harness,
    /// It rests on the operator's word alone.
    Operator,
    /// It rests on a model's word, and nothing that was measured speaks against it.
    Model,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BankLine {
    pub index: u32,
    /// The tick that wrote it.
    pub seq: u32,
    pub entry: Entry,
    pub hash: String,
}

impl BankLine {
    /// `previous_hash` is empty for the first line.
    pub fn fits_its_hash(&self, previous_hash: &str) -> bool {
        self.hash == chain_hash(previous_hash, self.index, self.seq, &self.entry.canonical_json())
    }
}

/// A line's hash. It takes the entry as bytes, so that a store can check just what it holds.
pub fn chain_hash(previous_hash: &str, index: u32, seq: u32, entry: &str) -> String {
    hex::encode(Sha256::digest(format!("{previous_hash}\n{index}\n{seq}\n{entry}")))
}
