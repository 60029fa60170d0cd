//! The append-only bank.

use std::sync::Arc;

use gamma_world::window::Tick;

use crate::{
    beliefs::Beliefs,
    line::{BankLine, Entry, chain_hash},
};

/// The bank after one tick. Lines can be added, and nothing else.
///
/// Clones share their lines and beliefs, so a tick costs no more late in an episode than early.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bank {
    tick: Tick,
    lines: Arc<Vec<BankLine>>,
    beliefs: Arc<Beliefs>,
}

/// The lines that one tick has added.
#[derive(Clone, Debug, PartialEq)]
pub struct NewLines {
    pub tick: Tick,
    pub lines: Vec<BankLine>,
}

impl Bank {
    pub fn tick(&self) -> &Tick {
        &self.tick
    }

    pub fn lines(&self) -> &[BankLine] {
        &self.lines
    }

    /// What the lines say of the present.
    pub fn beliefs(&self) -> &Arc<Beliefs> {
        &self.beliefs
    }

    /// The last line's hash. It is empty while there is no line.
    pub fn last_hash(&self) -> &str {
        self.lines.last().map_or("", |line| &line.hash)
    }

    /// The lines that the last tick wrote.
    pub fn new_lines(&self) -> &[BankLine] {
        &self.lines[self.lines.partition_point(|line| line.seq < self.tick.seq)..]
    }

    /// The bank as `tick` finds it: empty at an episode's start, and `None` if this is not the previous tick's.
    pub fn before(&self, tick: &Tick) -> Option<Self> {
        if tick.seq == 0 {
            return Some(Self::default());
        }
        tick.follows(&self.tick).then(|| self.clone())
    }

    /// Writes the entries that `tick` has admitted.
    pub fn append(&mut self, tick: &Tick, admitted: &[Entry]) {
        self.tick = tick.clone();
        for entry in admitted {
            let index = self.lines.len() as u32;
            let hash = chain_hash(self.last_hash(), index, tick.seq, &entry.canonical_json());
            self.push(BankLine { index, seq: tick.seq, entry: entry.clone(), hash });
        }
    }

    /// Adds lines that were written elsewhere, as they are. Their numbers and hashes are not checked.
    pub fn extend(&mut self, NewLines { tick, lines }: NewLines) {
        self.tick = tick;
        for line in lines {
            self.push(line);
        }
    }

    fn push(&mut self, line: BankLine) {
        Arc::make_mut(&mut self.beliefs).apply(&line.entry);
        Arc::make_mut(&mut self.lines).push(line);
    }
}
