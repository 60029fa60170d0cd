//! The paper's baseline: every episode tries the whole chain, and teaches only whether all of it worked.

use anyhow::Result;
use indexmap::IndexMap;

use crate::{
    Brief, Subtask,
    agent::search::candidates,
    contract::Entry,
    skill::Skill,
    subtask::taker,
    trial::{Bench, TrialPlan},
};

/// The episodes up to the first success, if that comes within the budget. It tries the search's own candidates, likeliest first.
pub fn explore(chain: &[Subtask], bench: &mut dyn Bench, budget: u32) -> Result<Option<u32>> {
    let mut choices = IndexMap::<&str, Vec<Skill>>::new();
    for (at, subtask) in chain.iter().enumerate() {
        choices.entry(&subtask.kind).or_insert_with(|| candidates(subtask, taker(&chain[..at]).is_some()));
    }
    let counts: Vec<usize> = choices.values().map(Vec::len).collect();
    let combinations = (0..=counts.iter().sum()).flat_map(|total| adding_up_to(total, &counts));
    for (episode, chosen) in (1..=budget).zip(combinations) {
        let brief = |subtask: &Subtask| {
            let (at, _, skills) = choices.get_full(&*subtask.kind)?;
            Some(Brief {
                entry: Entry::default(),
                skill: skills[chosen[at]].clone(),
                reason: "it is being explored".into(),
            })
        };
        let trial = TrialPlan::new(chain, 0..chain.len(), chain.iter().filter_map(brief).collect());
        if !bench.attempt(&trial)?.ensure_whole(&trial)?.has_failed() {
            return Ok(Some(episode));
        }
    }
    Ok(None)
}

/// Every list of indices under `counts` with this sum.
fn adding_up_to(total: usize, counts: &[usize]) -> Vec<Vec<usize>> {
    let Some((count, rest)) = counts.split_first() else { return if total == 0 { vec![vec![]] } else { vec![] } };
    let with =
        |first: usize| adding_up_to(total - first, rest).into_iter().map(move |tail| [vec![first], tail].concat());
    (0..=total.min(count - 1)).rev().flat_map(with).collect()
}
