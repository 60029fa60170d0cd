//! A stand-in for the operator, whom a simulated episode lacks. It does only what an operator can do.

use std::time::Duration;

use gamma_arm::control::{Hold, Latch};
use gamma_episode::{Conductor, Outcome};
use gamma_execution::executor::Arbiter;

/// Long enough for the arm to come to rest.
const RESUMES_AFTER: Duration = Duration::from_secs(1);
const GIVES_UP_AFTER: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct StandInOperator {
    last_unlatched: Duration,
    last_subgoal: Duration,
}

impl StandInOperator {
    /// As `gamma resume` does. Gives the cause of the hold that it has ended.
    pub fn resume_a_latched_arm(&mut self, arbiter: &mut Arbiter<()>, now: Duration) -> Option<Latch> {
        if !matches!(arbiter.hold(), Some(Hold::Latched(_))) {
            self.last_unlatched = now;
        }
        if now < self.last_unlatched + RESUMES_AFTER {
            return None;
        }
        self.last_unlatched = now;
        arbiter.resume(now).ok()
    }

    /// Nobody is there to answer a doubt or to put the scene right, so such a hold would never end.
    pub fn end_an_endless_hold(&mut self, conductor: &mut Conductor, now: Duration) {
        if conductor.directive().subgoal.is_some() {
            self.last_subgoal = now;
        } else if now > self.last_subgoal + GIVES_UP_AFTER {
            conductor.end(Outcome::Failed, conductor.directive().hold_reason().into());
        }
    }
}
