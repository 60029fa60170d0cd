//! Groups of runs, each with its success rate, and how far two of them differ.

use std::{collections::BTreeMap, path::Path};

use serde::Serialize;

use super::Listed;

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_964;

/// An estimate and its 95% interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// Wilson's score interval, which also holds for few trials and for rates near 0 or 1. `None` with no trial.
    fn rate(successes: usize, trials: usize) -> Option<Self> {
        if trials == 0 {
            return None;
        }
        let (value, spread) = (successes as f64 / trials as f64, Z * Z / trials as f64);
        let centre = (value + spread / 2.0) / (1.0 + spread);
        let half = (value * (1.0 - value) * spread + spread * spread / 4.0).sqrt() / (1.0 + spread);
        Some(Self { value, low: (centre - half).max(0.0), high: (centre + half).min(1.0) })
    }

    /// Newcombe's interval for the difference of two independent rates.
    fn minus(self, other: Self) -> Self {
        let value = self.value - other.value;
        let low = value - (self.value - self.low).hypot(other.high - other.value);
        let high = value + (self.high - self.value).hypot(other.value - other.low);
        Self { value, low, high }
    }
}

#[derive(Serialize)]
pub struct Group {
    pub group: String,
    /// Those that are known to have succeeded or not.
    pub runs: usize,
    pub successes: usize,
    /// How many of those runs have the operator's mark. The others count by gamma's own outcome.
    pub marked: usize,
    /// The runs that are left out, as their success is not known.
    pub unknown: usize,
    pub rate: Option<Estimate>,
    /// Its rate minus the first group's. `None` for that group, and for one that shares a run with it.
    pub difference: Option<Estimate>,
}

/// What makes a run one run. Copies of a live episode's bag have the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Identity<'a> {
    Episode(&'a str),
    Bag(&'a Path),
}

/// In the order of their names. `names` gives the groups that a run is in.
pub fn compare(runs: &[Listed], names: impl Fn(&Listed) -> Vec<String>) -> Vec<Group> {
    let mut members: BTreeMap<String, BTreeMap<Identity, &Listed>> = BTreeMap::new();
    let knowledge = |run: &Listed| (run.mark.is_some(), run.succeeded.is_some());
    for run in runs {
        let identity = if run.is_live() { Identity::Episode(&run.episode) } else { Identity::Bag(&run.bag) };
        for name in names(run) {
            let counted = members.entry(name).or_default().entry(identity).or_insert(run);
            if knowledge(run) > knowledge(counted) {
                *counted = run;
            }
        }
    }
    let first_members = members.values().next().cloned().unwrap_or_default();
    let mut groups: Vec<Group> = vec![];
    for (group, members) in members {
        let known: Vec<&Listed> = members.values().copied().filter(|run| run.succeeded.is_some()).collect();
        let successes = known.iter().filter(|run| run.succeeded == Some(true)).count();
        let rate = Estimate::rate(successes, known.len());
        let difference = match (rate, groups.first().and_then(|first| first.rate)) {
            (Some(rate), Some(first)) if !members.keys().any(|it| first_members.contains_key(it)) => {
                Some(rate.minus(first))
            }
            _ => None,
        };
        let marked = known.iter().filter(|run| run.mark.is_some()).count();
        let unknown = members.len() - known.len();
        groups.push(Group { group, runs: known.len(), successes, marked, unknown, rate, difference });
    }
    groups
}
