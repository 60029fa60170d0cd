//! The append-only bank.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{event::Event, harness::Verdicts, stamp::Stamp, window::Tick};

/// An admitted event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub event: Event,
    pub text: String,
    /// When its evidence came true.
    pub happened: Stamp,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    Writer,
    /// The writer missed it, and the harness raised it.
    Harness,
    /// It rests on the operator's word alone.
    Operator,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BankLine {
    pub index: u32,
    /// The tick that wrote it.
    pub seq: u32,
    pub entry: Entry,
    pub hash: String,
}

/// A line's hash. `entry` is the entry's JSON, so a store can check its own bytes.
pub fn chain_hash(previous_hash: &str, index: u32, seq: u32, entry: &str) -> String {
    hex::encode(Sha256::digest(format!("{previous_hash}\n{index}\n{seq}\n{entry}")))
}

/// The first line that is out of its place or does not fit its hash, and which of the two.
pub fn first_broken(lines: &[BankLine]) -> Option<String> {
    let mut previous_hash = "";
    for (place, BankLine { index, seq, entry, hash }) in (0..).zip(lines) {
        if *index != place {
            return Some(format!("line {index} stands where line {place} should"));
        }
        if *hash != chain_hash(previous_hash, *index, *seq, &entry.to_json()) {
            return Some(format!("line {index} does not fit its hash"));
        }
        previous_hash = hash;
    }
    None
}

impl Entry {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an entry holds no map and no float")
    }
}

/// The bank after one tick. Lines can be added, and nothing else.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bank {
    tick: Tick,
    lines: Vec<BankLine>,
}

impl Bank {
    pub fn tick(&self) -> &Tick {
        &self.tick
    }

    pub fn lines(&self) -> &[BankLine] {
        &self.lines
    }

    /// The bank as `tick` finds it: empty at an episode's start, and `None` if this is not the previous tick's.
    pub fn before(&self, tick: &Tick) -> Option<Cow<'_, Self>> {
        match tick.seq {
            0 => Some(Cow::Owned(Self::default())),
            _ => tick.follows(&self.tick).then_some(Cow::Borrowed(self)),
        }
    }

    /// The lines that the last tick wrote.
    pub fn new_lines(&self) -> &[BankLine] {
        &self.lines[self.lines.partition_point(|line| line.seq < self.tick.seq)..]
    }

    pub fn append(&mut self, verdicts: &Verdicts) {
        self.tick = verdicts.tick.clone();
        for entry in &verdicts.admitted {
            let (index, seq) = (self.lines.len() as u32, self.tick.seq);
            let previous_hash = self.lines.last().map_or("", |line| &line.hash);
            let hash = chain_hash(previous_hash, index, seq, &entry.to_json());
            self.lines.push(BankLine { index, seq, entry: entry.clone(), hash });
        }
    }
}
