//! A skill's calls. Where the baton node waits for a message, the lockstep steps the simulator.

use gamma_arm::embodiment::Camera;
use gamma_arm::primitive::{Effect, Fault, Primitive};
use gamma_bank::beliefs::Beliefs;
use gamma_baton::{Rig, WristView};
use gamma_execution::{baton::wrist_view, executor::Finished};
use gamma_grounding::picture::Picture;
use gamma_harness::verdict::Verdict;
use gamma_world::window::Window;

use super::Lockstep;

impl Lockstep<'_> {
    /// Steps until `outcome` gives one, or until the skill's goal is cut short.
    fn step_until<T>(&mut self, mut outcome: impl FnMut(&mut Self) -> Option<T>) -> Result<T, Fault> {
        while self.dispatcher.live_goal().is_some() {
            self.cycle().map_err(refused)?;
            if let Some(outcome) = outcome(self) {
                return Ok(outcome);
            }
        }
        // Only the episode's end cuts a goal short here, as the conductor sends no other before it has the result.
        Err(Fault::Refused(self.episode().reason.clone()))
    }
}

impl Rig for Lockstep<'_> {
    fn perform(&mut self, primitive: Primitive) -> Result<Effect, Fault> {
        log::debug!("{:.1?} {primitive}", self.now);
        self.arbiter.handle_primitive((), self.episode().id.clone(), primitive);
        let effect = self.step_until(|graph| match graph.arbiter.poll_finished()? {
            Finished::Primitive((), effect) => Some(effect),
            Finished::Subgoal(_) | Finished::Home(_) => None,
        });
        effect.inspect_err(|_| self.arbiter.cancel_primitive(&()))?
    }

    fn scene(&mut self) -> (Window, Beliefs) {
        self.dispatcher.scene()
    }

    fn await_tick(&mut self) -> Result<(), Fault> {
        self.step_until(|graph| graph.has_new_bank.then_some(()))
    }

    fn wrist_view(&mut self) -> Result<WristView, Fault> {
        self.dispatcher.wrist.request_picture();
        self.step_until(|graph| graph.has_requested_wrist_frame.then_some(()))?;
        let picture = Picture::Raw(self.render(&Camera::Wrist).map_err(refused)?);
        wrist_view(&picture, self.world.pack.spec().frame, &mut *self.world.detector)
    }

    fn publish(&mut self, verdict: Verdict) {
        self.show(format!("     {verdict}"));
    }
}

fn refused(error: anyhow::Error) -> Fault {
    Fault::Refused(format!("{error:#}"))
}
