//! The GAMMA paper's tick-level measures of a subgoal stream against a reference.

use crate::{run::Run, streams::Streams};
use gamma_tasks::reference::{Reference, SAME_OBJECT_PX, SAME_TIME_TICKS};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Agreement {
    /// Those of the execution on which the reference has a subgoal.
    pub ticks: usize,
    /// The share of them with its words.
    pub content_match: Option<f64>,
    /// The median distance from its points, on those.
    pub grounding_px: Option<f64>,
    /// How many of those are over the hit radius.
    pub wrong_object_ticks: usize,
    /// How often it changes its words.
    pub switches: usize,
    /// How many of those changes the run makes too.
    pub adopted_switches: usize,
    /// The median. It is negative if the run is early.
    pub switch_lag_ticks: Option<f64>,
    /// Over a tick early.
    pub premature_switches: usize,
}

impl Agreement {
    pub fn of(run: &Run, reference: &Reference) -> Self {
        let Streams { ticks, ours, theirs } = Streams::new(run, reference);
        let matched = ticks
            .iter()
            .filter_map(|(_, ours, theirs)| ours.as_ref().filter(|it| it.words == theirs.words).zip(Some(theirs)));
        let distances: Vec<f64> =
            matched.clone().filter_map(|(ours, theirs)| ours.distance(theirs)).map(f64::from).collect();

        let (mut lags, mut unmatched) = (vec![], &ours[..]);
        for (place, due) in theirs.iter().enumerate() {
            if let Some(at) = unmatched.iter().position(|span| span.sentence.words == due.sentence.words) {
                lags.extend((place > 0).then(|| unmatched[at].ticks_after(due) as f64));
                unmatched = &unmatched[at + 1..];
            }
        }
        Self {
            ticks: ticks.len(),
            content_match: (!ticks.is_empty()).then(|| matched.count() as f64 / ticks.len() as f64),
            wrong_object_ticks: distances.iter().filter(|distance| **distance > SAME_OBJECT_PX.into()).count(),
            grounding_px: median(distances),
            switches: theirs.len().saturating_sub(1),
            adopted_switches: lags.len(),
            premature_switches: lags.iter().filter(|lag| **lag < -SAME_TIME_TICKS as f64).count(),
            switch_lag_ticks: median(lags),
        }
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len().checked_sub(1)? / 2)? + values[values.len() / 2]) / 2.0)
}
