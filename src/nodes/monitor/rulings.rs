//! The episode's verdicts, with those that come again on each tick kept once.

use std::collections::VecDeque;

use gamma_harness::verdict::Verdict;
use gamma_storage::{overview, stored::Storable};
use gamma_world::window::Tick;

/// Over ten minutes of a busy run. The bag has them all.
const MAX_RULINGS: usize = 500;

pub struct Ruling {
    pub first: Tick,
    /// How many in a row.
    pub ticks: u32,
    /// The last of them.
    pub verdict: Verdict,
}

/// Oldest first.
#[derive(Default)]
pub struct Rulings(VecDeque<Ruling>);

impl Rulings {
    pub fn add(&mut self, tick: &Tick, verdict: Verdict) {
        let goes_on = |it: &&mut Ruling| {
            it.first.seq.saturating_add(it.ticks) == tick.seq
                && (it.verdict.kind, &it.verdict.claim) == (verdict.kind, &verdict.claim)
        };
        match self.0.iter_mut().rfind(goes_on) {
            Some(ruling) => {
                ruling.ticks += 1;
                ruling.verdict = verdict;
            }
            None => self.0.push_back(Ruling { first: tick.clone(), ticks: 1, verdict }),
        }
        if self.0.len() > MAX_RULINGS {
            self.0.pop_front();
        }
    }

    pub fn latest(&self, count: usize) -> impl Iterator<Item = &Ruling> {
        self.0.iter().skip(self.0.len().saturating_sub(count))
    }

    pub fn as_messages(&self) -> Vec<overview::Ruling> {
        let message =
            |it: &Ruling| overview::Ruling { tick: it.first.store(), ticks: it.ticks, verdict: it.verdict.store() };
        self.0.iter().map(message).collect()
    }
}
