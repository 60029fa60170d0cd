//! Whether an input still comes. A message is news only if its stamp is.

use std::{mem, time::Duration};

use gamma_world::stamp::Stamp;

use super::hold::{Hold, Input};

/// An input that has been stale for this long is lost. Until then its messages may only be delayed.
const LOST_AFTER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Default)]
pub struct Freshness {
    /// The last news: its stamp, and when it came.
    last: Option<(Stamp, Duration)>,
    /// The longest time for which there were no messages, both by their stamps and by their arrival.
    longest_gap: Duration,
}

impl Freshness {
    /// Says whether the stamp is news.
    pub fn hear(&mut self, stamp: Stamp, now: Duration) -> bool {
        if stamp == self.stamp().unwrap_or_default() {
            return false;
        }
        if let Some((last, heard)) = self.last.replace((stamp, now)) {
            let by_stamps = Duration::try_from_secs_f64(stamp.seconds_since(last).abs()).unwrap_or(Duration::MAX);
            self.longest_gap = self.longest_gap.max(by_stamps.min(now.saturating_sub(heard)));
        }
        true
    }

    pub fn stamp(&self) -> Option<Stamp> {
        self.last.map(|(stamp, _)| stamp)
    }

    pub fn is_fresh(&self, limit: Duration, now: Duration) -> bool {
        self.last.is_some_and(|(_, heard)| now <= heard + limit)
    }

    pub fn check(&self, input: Input, limit: Duration, now: Duration) -> Result<(), Hold> {
        match self.last {
            None => Err(Hold::NeverHeard(input)),
            Some(_) if self.is_fresh(limit, now) => Ok(()),
            Some(_) => Err(Hold::Stale { input, limit }),
        }
    }

    /// Whether its source has stopped, or has done so for over `limit` since the last call. Messages that were only
    /// delayed leave no gap in their stamps, and so are not lost.
    pub fn poll_loss(&mut self, limit: Duration, now: Duration) -> bool {
        let had_gap = mem::take(&mut self.longest_gap) > limit;
        had_gap || self.last.is_some() && !self.is_fresh(limit + LOST_AFTER, now)
    }
}
