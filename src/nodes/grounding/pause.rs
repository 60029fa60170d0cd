//! Leaving the GPU to the agents while a window waits for its subgoal. With SAM 3 at work on the next frames, they would
//! take half as long again. Those frames are detected afterwards, long before their own window ends.

use std::time::Duration;

use gamma_world::window::Tick;

/// Of the time that detecting leaves free in a tick. A longer pause could not be caught up with.
const FREE_TIME_SHARE: f64 = 0.75;

#[derive(Default)]
pub struct Pause {
    /// The window that waits, and when to go on without its subgoal.
    until: Option<(Tick, Duration)>,
}

impl Pause {
    /// `free_time` is what the last window's work has left of a tick.
    pub fn begin(&mut self, tick: &Tick, free_time: Duration, now: Duration) {
        self.until = Some((tick.clone(), now + free_time.mul_f64(FREE_TIME_SHARE)));
    }

    pub fn handle_directive(&mut self, decided: &Tick) {
        self.until.take_if(|(waiting, _)| waiting == decided);
    }

    pub fn lasts(&self, now: Duration) -> bool {
        self.until.as_ref().is_some_and(|(_, end)| now < *end)
    }
}
