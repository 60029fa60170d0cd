//! The subgoal in force, and how far it has come.

use serde::{Deserialize, Serialize};

use super::witness::{Fact, Witness};
use crate::{
    event::Event,
    evidence::{Evidence, Trial, all_held_at},
    pack::Pack,
    stamp::Stamp,
    step::Subgoal,
    window::{NoticeKind, Window},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub subgoal: Subgoal,
    pub began: Stamp,
    pub failures: u32,
    /// The reason that the executor gave for the last.
    pub last_failure: String,
    /// The tick on which all its evidence first held. From then on the evidence stands.
    pub evidenced_seq: Option<u32>,
    pub evidence: Vec<Evidence>,
}

impl Attempt {
    pub(super) fn new(subgoal: Subgoal, began: Stamp) -> Self {
        Self { subgoal, began, failures: 0, last_failure: String::new(), evidenced_seq: None, evidence: vec![] }
    }

    /// This attempt, with its evidence tried on one more window.
    pub fn tried(&self, Witness { pack, window, beliefs }: &Witness) -> Self {
        let Some(step) = self.subgoal.step.as_ref().filter(|_| self.evidenced_seq.is_none()) else {
            return self.clone();
        };
        let (plan_step, since) = (Some(self.subgoal.plan_step), beliefs.progress_at.unwrap_or(self.began));
        let evidence = Trial { pack, window, step, plan_step, since }.run(&self.evidence);
        Self { evidenced_seq: all_held_at(&evidence).map(|_| window.tick.seq), evidence, ..self.clone() }
    }

    pub(super) fn count_failures(&mut self, window: &Window) {
        let ours = window.notices.iter().filter(|notice| notice.plan_step == self.subgoal.plan_step);
        for failure in ours.filter(|notice| notice.kind == NoticeKind::ExecutorFailed) {
            (self.failures, self.last_failure) = (self.failures + 1, failure.text.clone());
        }
    }

    pub(super) fn completion(&self) -> Option<Fact> {
        let event = Event::Completed { step: self.subgoal.step.clone()?, plan_step: Some(self.subgoal.plan_step) };
        Some(Fact { event, happened: all_held_at(&self.evidence)?, evidence: self.evidence.clone() })
    }

    /// The first tick on which its completion may be written.
    pub(super) fn handoff_seq(&self, pack: &Pack) -> Option<u32> {
        Some(self.evidenced_seq? + if self.is_predicted() { 0 } else { pack.spec().tick.handoff_ticks })
    }

    pub(super) fn is_predicted(&self) -> bool {
        self.evidence.iter().any(Evidence::is_prediction)
    }

    /// When a prediction ends it, if that is after this window.
    pub(super) fn ends_after(&self, window: &Window) -> Option<Stamp> {
        all_held_at(&self.evidence).filter(|stamp| *stamp > window.tick.end)
    }

    /// Why it is over, if it has spent its budget.
    pub(super) fn overrun(&self, Witness { pack, window, beliefs }: &Witness) -> Option<String> {
        let sentence = &self.subgoal.step.as_ref().filter(|_| self.evidenced_seq.is_none())?.sentence;
        let (budget, text) = (pack.spec().sentences.get(sentence)?.budget, &self.subgoal.text);
        let lacking = crate::evidence::summary(&self.evidence);
        if self.failures > budget.retries {
            return Some(format!("the executor failed {} times at \"{text}\": {}", self.failures, self.last_failure));
        }
        let setbacks = beliefs.setbacks.iter().filter(|step| **step == self.subgoal.plan_step).count();
        if setbacks > budget.retries as usize {
            return Some(format!("the object of \"{text}\" was missed or dropped {setbacks} times"));
        }
        let is_late = window.tick.end.seconds_since(self.began) > budget.seconds;
        is_late.then(|| format!("\"{text}\" was not completed within its {} s: {lacking}", budget.seconds))
    }
}
