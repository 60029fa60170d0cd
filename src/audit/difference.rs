//! How two judgements of the same run differ.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{Moment, Run, When};

#[derive(Debug, Serialize)]
pub struct Change {
    #[serde(flatten)]
    pub when: When,
    /// New lines, and a new subgoal after `=> `, that only the recorded run has at this time.
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    pub changes: Vec<Change>,
    /// From here on the arm would have moved otherwise, so the later frames belong to the old run.
    pub first_changed_subgoal: Option<When>,
}

impl Difference {
    /// The two may have ticks of different lengths, so they are joined by time.
    pub fn between(old: &Run, new: &Run) -> Self {
        let mut by_time: BTreeMap<(i64, bool), Change> = BTreeMap::new();
        for (run, is_new) in [(old, false), (new, true)] {
            for (when, news) in news(run) {
                let key = ((when.time * 1e3).round() as i64, when.tick == 0);
                let change = by_time.entry(key).or_insert(Change { when, removed: vec![], added: vec![] });
                match change.removed.iter().position(|it| is_new && *it == news) {
                    Some(shared) => drop(change.removed.remove(shared)),
                    None if is_new => change.added.push(news),
                    None => change.removed.push(news),
                }
            }
        }
        let changes: Vec<Change> =
            by_time.into_values().filter(|it| !it.removed.is_empty() || !it.added.is_empty()).collect();
        let moves_the_arm =
            |change: &&Change| change.removed.iter().chain(&change.added).any(|it| it.starts_with(TOLD));
        Self { first_changed_subgoal: changes.iter().find(moves_the_arm).map(|change| change.when), changes }
    }
}

const TOLD: &str = "=> ";

fn news(run: &Run) -> Vec<(When, String)> {
    let told = |moment: &Moment| format!("{TOLD}{}", moment.subgoal.as_ref().map_or("hold", |subgoal| &subgoal.text));
    let lines =
        run.bank.iter().filter_map(|line| Some((run.moments.get(line.seq as usize)?.when, line.entry.text.clone())));
    let subgoals =
        run.executed().chunk_by(|before, now| told(before) == told(now)).map(|it| (it[0].when, told(&it[0])));
    lines.chain(subgoals).collect()
}
