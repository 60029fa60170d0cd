//! The policy's side of one goal: when to ask for a chunk, and whether one that comes is still wanted.

use std::time::Duration;

use super::playback::{Playback, Situation, check_numbers};
use crate::{
    Joints,
    embodiment::Embodiment,
    policy::{Chunk, PolicyError},
};

/// After the server has been unavailable.
const RETRY_AFTER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Pilot {
    playback: Option<Playback>,
    /// One request is out at a time.
    asked: Option<Asked>,
    reply: Option<(Chunk, Asked)>,
    outage: Option<(String, Duration)>,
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
        (self.playback, self.reply) = (None, None);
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
            Err(PolicyError::Unavailable(why)) => self.outage = Some((why, now)),
            _ if asked.is_outdated => {}
            Err(PolicyError::Failed(why)) => return Err(why),
            Ok(_) if took > stale_after => {
                self.outage =
                    Some((format!("the policy took {took:.1?} to answer, and the limit is {stale_after:?}"), now));
            }
            Ok(chunk) => (self.reply, self.latency) = (Some((chunk, asked)), took),
        }
        Ok(())
    }

    /// Whether a request must go out now.
    pub fn asks(&mut self, now: Duration) -> bool {
        let may_retry = self.outage.as_ref().is_none_or(|(_, since)| now >= *since + RETRY_AFTER);
        let is_needed = self.playback.as_ref().is_none_or(|playback| playback.needs_next(self.latency));
        let asks = self.asked.is_none() && self.reply.is_none() && may_retry && is_needed;
        self.asked = if asks { Some(Asked { at: now, steps_since: 0, is_outdated: false }) } else { self.asked };
        asks
    }

    /// The step that runs now, or why there is none. The outer error ends the goal.
    pub fn step(
        &mut self,
        embodiment: &Embodiment,
        commanded: &Joints,
        stale_after: Duration,
        at: &Situation,
    ) -> Result<Result<&Playback, String>, String> {
        let is_overdue = self.asked.is_some_and(|asked| at.now > asked.at + stale_after);
        let overdue = is_overdue.then(|| format!("the policy has not answered for over {stale_after:?}"));
        if let Some(why) = self.outage.as_ref().map(|(why, _)| why.clone()).or(overdue) {
            self.playback = None;
            return Ok(Err(why));
        }
        if let Some((chunk, asked)) = self.reply.take() {
            check_numbers(&chunk, embodiment, at.envelope.kinematics.joints())?;
            let running = self.playback.as_ref().map(|playback| (playback, asked.steps_since));
            self.playback = Some(Playback::new(chunk, embodiment.actions, running, at)?);
        }
        let Some(playback) = &mut self.playback else { return Ok(Err("waiting for the policy".into())) };
        if playback.advance(commanded, self.latency, at)? {
            self.asked.iter_mut().for_each(|asked| asked.steps_since += 1);
        }
        Ok(Ok(playback))
    }
}
