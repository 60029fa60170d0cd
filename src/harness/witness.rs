//! All that a ruling may rest on.

use gamma_bank::{beliefs::Beliefs, step::Step};
use gamma_evidence::{Context, Evidence, judge_all};
use gamma_tasks::pack::Pack;
use gamma_world::{stamp::Stamp, window::Window};

pub struct Witness<'a> {
    pub pack: &'a Pack,
    pub window: &'a Window,
    pub beliefs: &'a Beliefs,
}

impl Witness<'_> {
    /// Tries a step's predicates on what has happened after `since`. `earlier` is what they found on the last tick.
    pub fn evidence(&self, step: &Step, plan_step: Option<u32>, since: Stamp, earlier: &[Evidence]) -> Vec<Evidence> {
        let context = Context {
            classes: self.pack.classes(),
            tick_seconds: self.pack.spec().tick.seconds,
            window: self.window,
            step,
            plan_step,
            since,
        };
        judge_all(self.pack.predicates(step), &context, earlier)
    }
}
