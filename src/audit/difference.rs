//! How two judgements of the same run differ, in the sentences that the agents and the policy get.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use crate::{
    json::as_text,
    timeline::{Timeline, When},
};

/// What one tick brings.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    Line(String),
    /// A change of subgoal. `None` is a hold.
    Subgoal(Option<String>),
}

impl fmt::Display for News {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(text) => f.write_str(text),
            Self::Subgoal(text) => write!(f, "=> {}", text.as_deref().unwrap_or("hold")),
        }
    }
}

impl Serialize for News {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        as_text(self, serializer)
    }
}

#[derive(Debug, Serialize)]
pub struct Change {
    #[serde(flatten)]
    pub when: When,
    /// What only the recorded run has at this time.
    pub removed: Vec<News>,
    pub added: Vec<News>,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    pub changes: Vec<Change>,
    /// From here on the arm would have moved otherwise, so the later frames belong to the old run.
    pub first_changed_subgoal: Option<When>,
}

impl Difference {
    pub fn between(old: &Timeline, new: &Timeline) -> Self {
        let mut by_time = BTreeMap::new();
        for (when, news) in news(old) {
            change_at(&mut by_time, when).removed.push(news);
        }
        for (when, news) in news(new) {
            let change = change_at(&mut by_time, when);
            match change.removed.iter().position(|it| *it == news) {
                Some(shared) => {
                    change.removed.remove(shared);
                }
                None => change.added.push(news),
            }
        }
        let changes: Vec<Change> =
            by_time.into_values().filter(|it| !it.removed.is_empty() || !it.added.is_empty()).collect();
        let moves_the_arm =
            |change: &&Change| change.removed.iter().chain(&change.added).any(|it| matches!(it, News::Subgoal(_)));
        Self { first_changed_subgoal: changes.iter().find(moves_the_arm).map(|change| change.when), changes }
    }
}

/// Two runs may have ticks of different lengths, so they are joined by the millisecond. A demonstration's last tick may
/// end as the execution's first does.
fn change_at(by_time: &mut BTreeMap<(i64, bool), Change>, when: When) -> &mut Change {
    let key = ((when.time * 1e3).round() as i64, when.tick == 0);
    by_time.entry(key).or_insert(Change { when, removed: vec![], added: vec![] })
}

fn news(timeline: &Timeline) -> Vec<(When, News)> {
    let mut news = vec![];
    for line in &timeline.bank {
        if let Some(moment) = timeline.moments.get(line.seq as usize) {
            news.push((moment.when, News::Line(line.entry.text.clone())));
        }
    }
    let mut last = None;
    for moment in timeline.executed() {
        let told = News::Subgoal(moment.subgoal.as_ref().map(|subgoal| subgoal.text.clone()));
        if last.as_ref() != Some(&told) {
            news.push((moment.when, told.clone()));
        }
        last = Some(told);
    }
    news
}
