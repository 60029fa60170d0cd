//! All that a ruling may rest on.

use gamma_bank::{beliefs::Beliefs, step::Step};
use gamma_evidence::{Context, Evidence, Grip, judge_all};
use gamma_tasks::pack::Pack;
use gamma_world::{object::Object, stamp::Stamp, window::Window};

pub struct Witness<'a> {
    pub pack: &'a Pack,
    pub window: &'a Window,
    pub beliefs: &'a Beliefs,
}

impl Witness<'_> {
    /// Tries a step's predicates on what has happened after `since`. `earlier` is what they found on the last tick.
    pub fn evidence(&self, step: &Step, plan_step: Option<u32>, since: Stamp, earlier: &[Evidence]) -> Vec<Evidence> {
        judge_all(self.pack.predicates(step), &self.context(step, plan_step, since), earlier)
    }

    pub fn context<'a>(&'a self, step: &'a Step, plan_step: Option<u32>, since: Stamp) -> Context<'a> {
        let tick_seconds = self.pack.spec().tick.seconds;
        Context { classes: self.pack.classes(), tick_seconds, window: self.window, step, plan_step, since }
    }
}

pub fn lets_go(pack: &Pack, step: &Step) -> bool {
    pack.predicates(step).iter().any(|predicate| predicate.grip() == Grip::LetsGo)
}

/// The object that the step leaves in the hand.
pub fn taken_by<'s>(pack: &Pack, step: &'s Step) -> Option<&'s Object> {
    pack.predicates(step).iter().find_map(|predicate| match predicate.grip() {
        Grip::Takes { slot } | Grip::Lifts { slot, .. } => step.object(slot),
        Grip::Unchanged | Grip::LetsGo => None,
    })
}
