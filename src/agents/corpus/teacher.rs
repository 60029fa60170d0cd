//! A reference, held against one tick.

use gamma_bank::step::Subgoal;
use gamma_tasks::{
    pack::Pack,
    reference::{Reference, SAME_TIME_TICKS, Sentence},
};
use gamma_world::{stamp::Stamp, window::Tick};

pub struct Teacher<'a> {
    reference: &'a Reference,
    /// How far two streams may be apart and agree, in seconds.
    slack: f64,
    handoff: f64,
    first_image: Option<Stamp>,
    now: f64,
}

impl<'a> Teacher<'a> {
    pub fn new(reference: &'a Reference, pack: &Pack) -> Self {
        let tick = pack.spec().tick;
        let (slack, handoff) = (SAME_TIME_TICKS as f64 * tick.seconds, f64::from(tick.handoff_ticks) * tick.seconds);
        Self { reference, slack, handoff, first_image: None, now: 0.0 }
    }

    pub fn go_to(&mut self, tick: &Tick) {
        self.now = tick.end.seconds_since(*self.first_image.get_or_insert(tick.end));
    }

    pub fn sentence(&self) -> Option<&'a Sentence> {
        self.reference.at(self.now)
    }

    /// Whether the reference says so within a tick, or a hand-off before that.
    pub fn allows(&self, subgoal: &Subgoal) -> bool {
        let mut around = self.reference.between(self.now - self.slack - self.handoff, self.now + self.slack);
        around.any(|theirs| Sentence::new(&subgoal.text).says(theirs))
    }

    /// A reference need not say that the task is over. It then is once the bank shows its last step completed.
    pub fn allows_planned(&self, planned: &Subgoal) -> bool {
        let is_at_its_end =
            self.reference.at(self.now + self.slack).is_some_and(|it| Some(it) == self.reference.last());
        self.allows(planned) || planned.step.is_none() && is_at_its_end
    }

    /// Whether it has lately been the reference's step.
    pub fn has_given(&self, subgoal: &Subgoal) -> bool {
        let mut lately = self.reference.between(self.now - 2.0 * self.slack - self.handoff, self.now);
        lately.any(|theirs| Sentence::new(&subgoal.text).says(theirs))
    }
}
