//! The policy's side of one goal: when to ask for a chunk, and whether one that comes is still wanted.

use std::time::Duration;

use super::{
    hold::Hold,
    playback::{Playback, Situation, check_numbers},
};
use crate::{
    Joints,
    embodiment::Embodiment,
    policy::{Chunk, PolicyError},
};

/// The pause before the next request, after one that brought no chunk to run.
const RETRY_AFTER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Pilot {
    playback: Option<Playback>,
    /// One request is out at a time.
    asked: Option<Asked>,
    reply: Option<(Chunk, Asked)>,
    /// Why the last request brought no chunk to run, and when that was known.
    outage: Option<(Hold, Duration)>,
    pub latency: Duration,
}

#[derive(Clone, Copy)]
struct Asked {
    at: Duration,
    steps_since: usize,
    is_outdated: bool,
}

impl Pilot {
    /// Drops the running chunk, and the one on its way.
    pub fn drop_all(&mut self) {
        self.playback = None;
        self.reply = None;
        self.asked.iter_mut().for_each(|asked| asked.is_outdated = true);
    }

    /// An error ends the goal.
    pub fn handle_reply(
        &mut self,
        reply: Result<Chunk, PolicyError>,
        stale_after: Duration,
        now: Duration,
    ) -> Result<(), String> {
        let Some(asked) = self.asked.take() else { return Ok(()) };
        let took = now.saturating_sub(asked.at);
        self.outage = None;
        match reply {
            Err(PolicyError::Unavailable(why)) => self.outage = Some((Hold::PolicyUnavailable(why), now)),
            _ if asked.is_outdated => {}
            Err(PolicyError::Failed(why)) => return Err(why),
            Ok(_) if took > stale_after => {
                self.outage = Some((Hold::PolicyLate { took, limit: stale_after }, now));
            }
            Ok(chunk) => {
                self.reply = Some((chunk, asked));
                self.latency = took;
            }
        }
        Ok(())
    }

    /// As [`Playback::stop_at`]. False if no chunk runs.
    pub fn stop_at(&mut self, commanded: &Joints) -> bool {
        self.playback.as_mut().is_some_and(|playback| playback.stop_at(commanded))
    }

    /// Whether a request must go out now.
    pub fn asks(&mut self, now: Duration) -> bool {
        let may_retry = self.outage.as_ref().is_none_or(|(_, since)| now >= *since + RETRY_AFTER);
        let is_needed = self.playback.as_ref().is_none_or(|playback| playback.needs_next(self.latency));
        let asks = self.asked.is_none() && self.reply.is_none() && may_retry && is_needed;
        if asks {
            self.asked = Some(Asked { at: now, steps_since: 0, is_outdated: false });
        }
        asks
    }

    /// The step that runs now, or why there is none. The outer error ends the goal.
    pub fn step(
        &mut self,
        embodiment: &Embodiment,
        stale_after: Duration,
        at: &Situation,
    ) -> Result<Result<&Playback, Hold>, String> {
        let is_overdue = self.asked.is_some_and(|asked| at.now > asked.at + stale_after);
        let overdue = is_overdue.then_some(Hold::PolicyOverdue { limit: stale_after });
        if let Some(hold) = self.outage.as_ref().map(|(hold, _)| hold.clone()).or(overdue) {
            self.playback = None;
            return Ok(Err(hold));
        }
        if let Some((chunk, asked)) = self.reply.take() {
            check_numbers(&chunk, embodiment, at.envelope.kinematics.joints())?;
            let running = self.playback.as_ref().map(|playback| (playback, asked.steps_since));
            self.playback = Some(Playback::new(chunk, embodiment.actions, running, at)?);
        }
        let Some(playback) = &mut self.playback else { return Ok(Err(Hold::AwaitingPolicy)) };
        if playback.advance(self.latency, at)? {
            self.asked.iter_mut().for_each(|asked| asked.steps_since += 1);
        }
        Ok(Ok(playback))
    }
}
