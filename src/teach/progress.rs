//! How far a long stage has come.

use std::{fmt, time::Instant};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Following,
    Training,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Progress {
    pub stage: Stage,
    pub done: usize,
    pub total: usize,
    pub seconds_to_go: f64,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (stage, unit) = match self.stage {
            Stage::Following => ("following", "masks"),
            Stage::Training => ("training", "steps"),
        };
        write!(f, "{stage}: {} of {} {unit}, about {:.0} s to go", self.done, self.total, self.seconds_to_go)
    }
}

/// Logs each tenth of a stage, and tells a listener of every step.
pub struct Meter<'a> {
    stage: Stage,
    total: usize,
    began: Instant,
    /// Those of this run, as an earlier one may have done the first.
    steps_timed: usize,
    listener: &'a dyn Fn(Progress),
}

impl<'a> Meter<'a> {
    pub fn start(stage: Stage, total: usize, listener: &'a dyn Fn(Progress)) -> Self {
        Self { stage, total, began: Instant::now(), steps_timed: 0, listener }
    }

    /// After each step.
    pub fn reach(&mut self, done: usize) {
        self.steps_timed += 1;
        let step_seconds = self.began.elapsed().as_secs_f64() / self.steps_timed as f64;
        let seconds_to_go = step_seconds * self.total.saturating_sub(done) as f64;
        let progress = Progress { stage: self.stage, done, total: self.total, seconds_to_go };
        if done.is_multiple_of(self.total.div_ceil(10)) {
            log::info!("{progress}");
        }
        (self.listener)(progress);
    }
}
