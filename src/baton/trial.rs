//! A trial: one episode in which the explorer, and not the memory, says how each step is done.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{Brief, Report, Subtask};

/// Where trials are run: a live graph, or a simulator.
pub trait Bench {
    fn attempt(&mut self, plan: &TrialPlan) -> Result<Played>;
}

pub struct TrialPlan {
    /// The scene is to be as these steps leave it, with the arm at home.
    pub after: Vec<String>,
    pub instruction: String,
    /// One for each step of the instruction.
    pub briefs: Vec<Brief>,
}

impl TrialPlan {
    pub fn new(chain: &[Subtask], steps: Range<usize>, briefs: Vec<Brief>) -> Self {
        let words = |steps: &[Subtask]| steps.iter().map(|it| it.words.clone()).collect::<Vec<_>>();
        Self { after: words(&chain[..steps.start]), instruction: words(&chain[steps]).join(", then "), briefs }
    }
}

/// What a live graph's baton node is told of a trial.
#[derive(Serialize, Deserialize)]
pub struct Playbook {
    pub robot: String,
    pub briefs: Vec<Brief>,
}

/// How a trial went.
#[derive(Default, Serialize, Deserialize)]
pub struct Played {
    pub episode: String,
    /// One for each step, up to the first that fails.
    pub reports: Vec<Report>,
    /// Why a step was not tried, or was cut short.
    pub refusal: Option<String>,
}

impl Played {
    pub fn has_failed(&self) -> bool {
        self.reports.iter().any(|report| report.outcome.is_err())
    }

    /// A trial that was ended by anything but a skill's failure teaches nothing, and is an error.
    pub fn ensure_whole(self, plan: &TrialPlan) -> Result<Self> {
        let why = self.refusal.as_deref().unwrap_or("the episode ended before its steps did");
        ensure!(self.has_failed() || self.reports.len() == plan.briefs.len(), "{why}");
        Ok(self)
    }
}
