//! The subgoal in words, for a policy that reads no points.

use std::sync::Arc;

use gamma_bank::step::Subgoal;
use gamma_harness::decision::Decision;
use gamma_tasks::pack::Pack;
use gamma_world::window::Window;

/// The words, or why none will do.
type Words = Result<String, String>;

pub struct Wording {
    pack: Arc<Pack>,
    subgoal: Option<(Subgoal, Words)>,
    next: Option<String>,
}

impl Wording {
    pub fn new(pack: Arc<Pack>) -> Self {
        Self { pack, subgoal: None, next: None }
    }

    /// A step keeps its first words while it runs, so that the prompt does not flicker as the hand moves things.
    pub fn follow(&mut self, window: &Window, decision: &Decision) {
        self.next = decision.next.as_ref().and_then(|next| self.pack.in_words(&next.subgoal, window).ok());
        let (Some(subgoal), None) = (&decision.subgoal, &decision.hold) else {
            self.subgoal = None;
            return;
        };
        let goes_on = |last: &Subgoal| {
            let steps = last.step.as_ref().zip(subgoal.step.as_ref());
            last.plan_step == subgoal.plan_step && steps.is_some_and(|(last, step)| last.is_same_action(step))
        };
        if !self.subgoal.as_ref().is_some_and(|(last, words)| words.is_ok() && goes_on(last)) {
            self.subgoal = Some((subgoal.clone(), self.pack.in_words(subgoal, window)));
        }
    }

    pub fn of_subgoal(&self) -> Option<&Words> {
        self.subgoal.as_ref().map(|(_, words)| words)
    }

    pub fn of_next(&self) -> Option<&str> {
        self.next.as_deref()
    }
}
