//! The subgoal in force, and how far it has come.

use gamma_bank::step::{Argument, Step, Subgoal, Value};
use gamma_evidence::{Evidence, MODELS_WORD, all_held_at, is_a_models_word, is_prediction, summary};
use gamma_world::{
    stamp::Stamp,
    window::{NoticeKind, Window},
};

use crate::{lifts::awaits_a_reveal, witness::Witness};

/// How long the lift of a cover waits for what it hides to show. The policy goes on lifting meanwhile.
const REVEAL_SECONDS: f64 = 1.5;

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
    /// Each object that would do as well in one of the step's slots. The step follows the one that the hand takes.
    pub stand_ins: Vec<Argument>,
}

impl Attempt {
    pub(crate) fn new(subgoal: Subgoal, began: Stamp) -> Self {
        Self {
            subgoal,
            began,
            failures: 0,
            last_failure: String::new(),
            evidenced_seq: None,
            evidence: vec![],
            stand_ins: vec![],
        }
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
        let plan_step = self.subgoal.plan_step;
        let mut subgoal = self.subgoal.clone();
        let mut evidence = witness.evidence(step, Some(plan_step), since, &self.evidence);
        if all_held_at(&evidence).is_none()
            && let Some(other) = self.chosen_instead(step, witness, since)
            && let Some(reworded) = witness.pack.subgoal(plan_step, Some(other.clone()))
        {
            subgoal = reworded;
            evidence = witness.evidence(&other, Some(plan_step), since, &[]);
        }
        let evidenced_seq = all_held_at(&evidence).is_some().then_some(witness.window.tick.seq);
        Self { subgoal, evidenced_seq, evidence, ..self.clone() }
    }

    /// Whether its step has no predicate, and is still open to a model's word.
    pub fn takes_a_models_word(&self) -> bool {
        self.open_step().is_some() && self.evidence.iter().any(|it| it.predicate == MODELS_WORD)
    }

    /// The writer says of this very window that the step is done. That settles what no measurement can, and only if
    /// everything that is measured holds.
    pub(crate) fn take_the_models_word(&mut self, window: &Window) {
        let is_borne_out = self.evidence.iter().all(|it| it.held_at.is_some() || it.predicate == MODELS_WORD);
        if !self.takes_a_models_word() || !is_borne_out {
            return;
        }
        for word in self.evidence.iter_mut().filter(|it| it.predicate == MODELS_WORD) {
            *word = Evidence::of(MODELS_WORD, Ok((window.tick.end, "on the model's word".into())));
        }
        self.evidenced_seq = Some(window.tick.seq);
    }

    /// The step with a stand-in, if it has been done with that, or the hand has taken that and not its own.
    fn chosen_instead(&self, step: &Step, witness: &Witness, since: Stamp) -> Option<Step> {
        let is_taken =
            |track: u32| witness.window.grasps.iter().any(|it| it.track == Some(track) && it.ended.is_none());
        self.stand_ins.iter().find_map(|stand_in| {
            let Value::Object(object) = &stand_in.value else { return None };
            if step.cites(object) {
                return None;
            }
            let other = step.with(stand_in);
            let is_done = all_held_at(&witness.evidence(&other, Some(self.subgoal.plan_step), since, &[])).is_some();
            let holds_its_own = step.objects().any(|(_, own)| is_taken(own.track));
            (is_done || is_taken(object.track) && !holds_its_own).then_some(other)
        })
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
    pub(crate) fn handoff_seq(&self, witness: &Witness) -> Option<u32> {
        if is_a_models_word(&self.evidence) {
            return self.evidenced_seq;
        }
        let tick = witness.pack.spec().tick;
        let mut wait = if self.is_predicted() { 0 } else { tick.handoff_ticks };
        if self.subgoal.step.as_ref().is_some_and(|step| awaits_a_reveal(witness, step)) {
            wait = wait.max((REVEAL_SECONDS / tick.seconds).ceil() as u32);
        }
        Some(self.evidenced_seq?.saturating_add(wait))
    }

    /// Why its step is not done yet, once its evidence has been tried.
    pub fn lack(&self) -> Option<String> {
        (self.open_step().is_some() && !self.evidence.is_empty()).then(|| summary(&self.evidence))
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
