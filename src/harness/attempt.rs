//! The subgoal in force, and how far it has come.

use gamma_bank::step::{Step, Subgoal};
use gamma_evidence::{Evidence, all_held_at, is_prediction, summary};
use gamma_tasks::pack::Pack;
use gamma_world::{
    stamp::Stamp,
    window::{NoticeKind, Window},
};

use crate::witness::Witness;

#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub subgoal: Subgoal,
    pub began: Stamp,
    /// How often the executor has failed at it.
    pub failures: u32,
    /// The reason that the executor gave for the last failure.
    pub last_failure: String,
    /// The tick on which all its evidence first held. From then on the evidence stands.
    pub evidenced_seq: Option<u32>,
    pub evidence: Vec<Evidence>,
}

impl Attempt {
    pub(crate) fn new(subgoal: Subgoal, began: Stamp) -> Self {
        Self { subgoal, began, failures: 0, last_failure: String::new(), evidenced_seq: None, evidence: vec![] }
    }

    /// Its step, while that still lacks evidence.
    pub(crate) fn open_step(&self) -> Option<&Step> {
        if self.evidenced_seq.is_some() {
            return None;
        }
        self.subgoal.step.as_ref()
    }

    /// This attempt, with its evidence tried on one more window.
    pub(crate) fn tried(&self, witness: &Witness) -> Self {
        let Some(step) = self.open_step() else { return self.clone() };
        let since = witness.beliefs.progress_at.unwrap_or(self.began);
        let evidence = witness.evidence(step, Some(self.subgoal.plan_step), since, &self.evidence);
        let evidenced_seq = all_held_at(&evidence).is_some().then_some(witness.window.tick.seq);
        Self { evidenced_seq, evidence, ..self.clone() }
    }

    pub(crate) fn count_failures(&mut self, window: &Window) {
        for notice in &window.notices {
            if notice.kind == NoticeKind::ExecutorFailed && notice.plan_step == self.subgoal.plan_step {
                self.failures = self.failures.saturating_add(1);
                self.last_failure.clone_from(&notice.text);
            }
        }
    }

    /// The first tick on which its completion may be written.
    pub(crate) fn handoff_seq(&self, pack: &Pack) -> Option<u32> {
        let wait = if self.is_predicted() { 0 } else { pack.spec().tick.handoff_ticks };
        Some(self.evidenced_seq?.saturating_add(wait))
    }

    /// Whether its step ends on a prediction, and so is a wait.
    pub fn is_predicted(&self) -> bool {
        self.evidence.iter().any(is_prediction)
    }

    /// When a prediction ends it, if that is after this window.
    pub(crate) fn ends_after(&self, window: &Window) -> Option<Stamp> {
        all_held_at(&self.evidence).filter(|stamp| *stamp > window.tick.end)
    }

    /// Why it is over, if it has spent its budget.
    pub(crate) fn overrun(&self, Witness { pack, window, beliefs }: &Witness) -> Option<String> {
        let budget = pack.spec().sentences.get(&self.open_step()?.sentence)?.budget;
        let text = &self.subgoal.text;
        if self.failures > budget.retries {
            return Some(format!("the executor failed {} times at \"{text}\": {}", self.failures, self.last_failure));
        }
        let setbacks = beliefs.setbacks.iter().filter(|step| **step == self.subgoal.plan_step).count();
        if setbacks > budget.retries as usize {
            return Some(format!("the object of \"{text}\" was missed or dropped {setbacks} times"));
        }
        if window.tick.end.seconds_since(self.began) > budget.seconds {
            let lacking = summary(&self.evidence);
            return Some(format!("\"{text}\" was not completed within its {} s: {lacking}", budget.seconds));
        }
        None
    }
}
