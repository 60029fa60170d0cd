//! The stages of an exploration, in their order: each subtask alone, and then outward, pair by pair.

use std::{collections::HashMap, ops::Range};

use crate::{Subtask, subtask::taker};

/// A known skill that has failed this often in one stage, by its own fault, gets a rival.
const FAILURES_TO_REPLACE: usize = 2;

/// Steps of the chain that must be shown to work in one episode.
pub struct Stage {
    pub steps: Range<usize>,
    pub name: String,
    pub attempts: u32,
    /// How often each step has failed by its own fault since it last worked.
    own_failures: HashMap<usize, usize>,
}

impl Stage {
    fn new(steps: Range<usize>, name: String) -> Self {
        Self { steps, name, attempts: 0, own_failures: HashMap::new() }
    }

    pub fn all(chain: &[Subtask]) -> Vec<Self> {
        let alone = |step| Self::new(fewest_steps_to_try(chain, step), format!("\"{}\"", chain[step].kind));
        let mut stages: Vec<Self> = (0..chain.len()).map(alone).collect();
        let mut units = units(chain);
        while units.len() > 1 {
            let mut joined = vec![];
            for pair in units.chunks(2) {
                if let [earlier, later] = pair {
                    stages.push(Self::boundary(chain, earlier, later));
                    joined.push(earlier.start..later.end);
                } else {
                    joined.extend_from_slice(pair);
                }
            }
            units = joined;
        }
        stages
    }

    fn boundary(chain: &[Subtask], earlier: &Range<usize>, later: &Range<usize>) -> Self {
        let from = &chain[earlier.end - 1].kind;
        let to = &chain[later.start].kind;
        Self::new(earlier.start..later.end, format!("the boundary from \"{from}\" to \"{to}\""))
    }

    /// For a step whose every rival has been ruled out by a later one.
    pub fn detour(chain: &[Subtask], step: usize) -> Self {
        Self::new(fewest_steps_to_try(chain, step), format!("\"{}\", for the steps after it", chain[step].kind))
    }

    pub fn ends_with(&self, step: usize) -> bool {
        self.steps.end == step + 1
    }

    pub fn note_success(&mut self, step: usize) {
        self.own_failures.remove(&step);
    }

    pub fn note_own_failure(&mut self, step: usize) {
        *self.own_failures.entry(step).or_default() += 1;
    }

    pub fn keeps_failing(&self, step: usize) -> bool {
        self.own_failures.get(&step).is_some_and(|failures| *failures >= FAILURES_TO_REPLACE)
    }
}

/// The chain, cut wherever the hand is empty. An episode cannot start elsewhere, as no reset puts a thing in the hand.
fn units(chain: &[Subtask]) -> Vec<Range<usize>> {
    let mut units: Vec<Range<usize>> = vec![];
    for step in 0..chain.len() {
        match units.last_mut() {
            Some(unit) if taker(&chain[..step]).is_some() => unit.end += 1,
            _ => units.push(step..step + 1),
        }
    }
    units
}

/// A step that needs a full hand is tried with the steps that fill it.
fn fewest_steps_to_try(chain: &[Subtask], step: usize) -> Range<usize> {
    let mut first = step;
    while let Some(taker) = taker(&chain[..first]) {
        first = taker;
    }
    first..step + 1
}
