//! Pairing messages with the sampled frames by their stamps.

use std::{collections::BTreeMap, time::Duration};

use gamma_world::{stamp::Stamp, window::Detection};

use crate::detector::{Duty, Sample};

/// How far from a frame its message may be stamped, in strides between sampled frames. At a half, a detector that
/// publishes once a stride would serve every frame. The rest is for jitter.
const REACH: f64 = 0.6;
/// It covers a stamp that went through a float.
const SAME_INSTANT: Duration = Duration::from_millis(1);
/// Messages pile up only while the camera is silent, or if they are on another clock. The oldest then go.
const MAX_MESSAGES: usize = 4096;

pub struct Inbox {
    reach: Duration,
    /// A message that is further ahead of a frame says nothing about it: it may be on another clock.
    horizon: Duration,
    messages: BTreeMap<Stamp, Vec<Detection>>,
    /// The stamp of the last message that a frame took. A message serves one frame, or a false box would become a track.
    spent: Option<Stamp>,
    /// Whether the messages are a record's views, so that each frame has its own.
    pub is_recorded: bool,
}

impl Inbox {
    pub fn new(stride: Duration, timeout: Duration) -> Self {
        let reach = stride.mul_f64(REACH);
        Self { reach, horizon: timeout.max(reach), messages: BTreeMap::new(), spent: None, is_recorded: false }
    }

    /// Of two messages with one stamp, the first counts.
    pub fn add(&mut self, stamp: Stamp, boxes: Vec<Detection>) {
        if self.spent.is_none_or(|spent| stamp > spent) {
            self.messages.entry(stamp).or_insert(boxes);
        }
        if self.messages.len() > MAX_MESSAGES {
            self.messages.pop_first();
        }
    }

    /// Whether the detector has got as far as this frame, so that no nearer message is to come.
    pub fn has_reached(&self, frame: Stamp, duty: Duty) -> bool {
        if duty == Duty::Between && !self.is_recorded {
            return self.next_after(frame).is_some();
        }
        self.first_from(frame).is_some()
    }

    /// Frames must ask in the order of their stamps.
    pub fn take(&mut self, frame: Sample) -> Option<Vec<Detection>> {
        self.messages = self.messages.split_off(&(frame.stamp - self.reach));
        if frame.duty == Duty::Between {
            return self.spend(self.to_spare_for(frame.stamp)?);
        }
        let within_reach = ..=frame.stamp + self.reach;
        let stamp = if frame.duty == Duty::OpensPhase {
            // The first subgoal is due on this frame, so it cannot do without. An older message may show another scene.
            self.first_from(frame.stamp)?
        } else {
            let near = self.messages.range(within_reach).map(|(stamp, _)| *stamp);
            near.min_by_key(|stamp| stamp.0.abs_diff(frame.stamp.0))?
        };
        if !within_reach.contains(&stamp) {
            // It is lent: a later frame is its own.
            return self.messages.get(&stamp).cloned();
        }
        self.spend(stamp)
    }

    /// A frame between two slots gets only its own message, and only if the next slot can do without that.
    fn to_spare_for(&self, frame: Stamp) -> Option<Stamp> {
        let has_successor = self.next_after(frame).is_some_and(|next| next <= frame + self.reach);
        let own = self.first_from(frame).filter(|stamp| *stamp <= frame + SAME_INSTANT)?;
        (has_successor || self.is_recorded).then_some(own)
    }

    fn next_after(&self, frame: Stamp) -> Option<Stamp> {
        self.first_from(frame + 2 * SAME_INSTANT + Stamp::INSTANT)
    }

    fn spend(&mut self, stamp: Stamp) -> Option<Vec<Detection>> {
        self.spent = Some(stamp);
        self.messages = self.messages.split_off(&stamp);
        self.messages.remove(&stamp)
    }

    fn first_from(&self, frame: Stamp) -> Option<Stamp> {
        self.messages.range(frame - SAME_INSTANT..=frame + self.horizon).next().map(|(stamp, _)| *stamp)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_that_no_frame_takes_do_not_pile_up() {
        let mut inbox = Inbox::new(Duration::from_millis(200), Duration::from_secs(2));
        (0..3 * MAX_MESSAGES).for_each(|count| inbox.add(Stamp(count as i64), vec![]));
        assert_eq!(inbox.messages.len(), MAX_MESSAGES);
    }
}
