//! The little of a recorded run that a diagnosis needs.

use std::sync::Arc;

use gamma_episode::{Mark, Outcome};
use gamma_storage::{messages::ArmStatus, setup::Setup};
use gamma_tasks::{pack::Pack, reference::Reference};
use gamma_world::stamp::Stamp;
use serde::Serialize;

use crate::{
    difference::Difference,
    json::{as_stored, as_text},
    latency::Latency,
    note::Note,
    timeline::{Timeline, When},
};

#[derive(Debug, Serialize)]
pub struct TimedGate {
    /// Seconds from the first image.
    pub time: f64,
    pub plan_step: u32,
    pub verdict: String,
    pub claim: String,
    pub reason: String,
}

/// The first tick on which two things that should agree do not.
#[derive(Debug, Serialize)]
pub struct Divergence {
    pub seq: u32,
    /// `None` if that tick cannot be read.
    pub at: Option<When>,
    pub what: String,
}

/// How the rules that made a record stand to this gamma's.
#[derive(Debug, Default, Serialize)]
pub struct RulesCheck {
    /// `None` for a record that names no version of its rules.
    pub recorded: Option<String>,
    pub today: String,
    pub are_the_same: bool,
    /// Where today's rules would have judged otherwise. It is no damage, and is only ever set under other rules.
    pub what_if: Option<OtherJudgement>,
}

#[derive(Debug, Serialize)]
pub struct OtherJudgement {
    #[serde(flatten)]
    pub first: Divergence,
    /// `None` if today's rules cannot judge the run at all.
    pub difference: Option<Difference>,
}

#[derive(Default, Serialize)]
pub struct Run {
    pub bag: String,
    pub episode: String,
    pub instruction: String,
    /// What the operator asked for, if `instruction` is a model's plan for that.
    pub request: Option<String>,
    /// The first pattern of the pack's task.
    pub task: String,
    #[serde(serialize_with = "as_text")]
    pub outcome: Outcome,
    pub reason: String,
    /// The operator's last mark.
    #[serde(serialize_with = "as_stored")]
    pub mark: Option<Mark>,
    /// By the mark or, without one, by the outcome. `None` if the record has neither.
    pub succeeded: Option<bool>,
    pub policy: Option<String>,
    pub tags: Vec<String>,
    /// Whether a step spent its budget.
    pub given_up: bool,
    pub ticks: u32,
    pub seconds: f64,
    pub latency: Option<Latency>,
    /// Damage: the record disagrees with itself, or with the very rules that made it.
    pub divergence: Option<Divergence>,
    pub rules: RulesCheck,
    /// Why the record ends early.
    pub warning: Option<String>,
    pub notes: Vec<Note>,
    /// Baton's, as they were recorded. They are not judged again.
    pub gates: Vec<TimedGate>,
    #[serde(flatten)]
    pub timeline: Timeline,
    /// Why the conductor was holding the arm as the episode ended, if that was for a stale subgoal or for a node.
    #[serde(skip)]
    pub last_hindrance: Option<String>,
    /// Each change of what the executor was doing.
    #[serde(skip)]
    pub arm: Vec<(Stamp, ArmStatus)>,
    #[serde(skip)]
    pub setups: Vec<Setup>,
    /// `None` if today's rules cannot read it.
    #[serde(skip)]
    pub pack: Option<Arc<Pack>>,
    #[serde(skip)]
    pub first_image: Stamp,
}

impl Run {
    /// The first setup that this node recorded.
    pub fn setup(&self, node: &str) -> Option<&Setup> {
        self.setups.iter().find(|setup| setup.node == node)
    }

    /// Whether the task itself went wrong: by the operator's word or, without it, by a step's budget.
    pub fn has_failed(&self) -> bool {
        self.mark.as_ref().map_or(self.given_up, |mark| !mark.succeeded)
    }

    /// Whether a reference says anything of this run's execution.
    pub fn is_covered_by(&self, reference: &Reference) -> bool {
        let executed = self.timeline.executed();
        executed.is_empty() || executed.iter().any(|moment| reference.at(moment.when.time).is_some())
    }
}
