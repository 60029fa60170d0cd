//! A step that gamma cannot judge waits for the operator, who must learn of that before its budget is spent.

use gamma_harness::attempt::Attempt;

/// A hand hides things for a moment all the time, and that is not worth a line.
const LASTING_TICKS: u32 = 3;

#[derive(Default)]
pub struct Unknowns {
    /// The step that is open, and what is not known of it.
    open: Option<(u32, String)>,
    ticks: u32,
}

impl Unknowns {
    /// Takes each tick's attempt. Gives what is not known, once, if nothing else has kept the step open for a while.
    pub fn handle(&mut self, attempt: Option<&Attempt>) -> Option<&str> {
        let unrefuted = attempt.filter(|attempt| !attempt.evidence.iter().any(|it| it.is_false()));
        let open = unrefuted.and_then(|attempt| Some((attempt.subgoal.plan_step, attempt.lack()?)));
        self.ticks = if open == self.open { self.ticks.saturating_add(1) } else { 1 };
        self.open = open;
        let (_, lack) = self.open.as_ref().filter(|_| self.ticks == LASTING_TICKS)?;
        Some(lack)
    }
}
