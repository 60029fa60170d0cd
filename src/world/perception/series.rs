//! One of the robot's measurements over time.

use std::{collections::VecDeque, time::Duration};

use super::grid::TOLERANCE;
use crate::stamp::Stamp;

/// Enough for a 10 Hz driver, and shorter than the stall that marks a grasp, so a dropout is never taken for one.
const HOLD: Duration = Duration::from_millis(110);
/// A minute at 1 kHz.
const CAPACITY: usize = 60_000;

pub struct Series<T> {
    /// `None` where a record says that there was no value.
    samples: VecDeque<(Stamp, Option<T>)>,
    /// Whether this robot has the measurement at all.
    pub expected: bool,
    /// It has let a window time out, and is not waited for until it catches up.
    silent_until: Option<Stamp>,
}

impl<T> Default for Series<T> {
    fn default() -> Self {
        Self { samples: VecDeque::new(), expected: false, silent_until: None }
    }
}

impl<T: Copy> Series<T> {
    pub fn push(&mut self, stamp: Stamp, value: Option<T>) {
        self.expected |= value.is_some();
        if self.shows_up_the_newest(stamp) {
            self.samples.pop_back();
        }
        if self.newest().is_some_and(|newest| stamp <= newest) {
            return;
        }
        if self.samples.len() == CAPACITY {
            self.samples.pop_front();
        }
        self.samples.push_back((stamp, value));
        self.silent_until.take_if(|until| stamp >= *until);
    }

    /// Whether `stamp` goes on from the sample before the newest, which then had a bad stamp, far ahead.
    fn shows_up_the_newest(&self, stamp: Stamp) -> bool {
        let mut stamps = self.samples.iter().rev().map(|(taken, _)| *taken);
        stamps.next().is_some_and(|newest| newest > stamp + HOLD) && stamps.next().is_none_or(|before| before < stamp)
    }

    pub fn newest(&self) -> Option<Stamp> {
        self.samples.back().map(|(stamp, _)| *stamp)
    }

    /// Whether no sample that is yet to come could change the value at `stamp`.
    pub fn is_known_at(&self, stamp: Stamp) -> bool {
        !self.expected || self.newest() >= Some(stamp - TOLERANCE)
    }

    /// Whether one could, and is worth waiting for.
    pub fn lags(&self, stamp: Stamp) -> bool {
        self.silent_until.is_none() && !self.is_known_at(stamp)
    }

    pub fn at(&self, stamp: Stamp) -> Option<T> {
        let after = self.samples.partition_point(|(taken, _)| *taken < stamp - TOLERANCE);
        let exact = self.samples.get(after).filter(|(taken, _)| *taken <= stamp + TOLERANCE);
        let held = || self.samples.get(after.checked_sub(1)?).filter(|(taken, _)| *taken >= stamp - HOLD);
        exact.or_else(held).and_then(|(_, value)| *value)
    }

    /// A window that ends at `end` has been closed.
    pub fn close(&mut self, end: Stamp) {
        if self.lags(end) {
            self.silent_until = Some(end);
        }
        while self.samples.len() > 1 && self.samples[0].0 < end - HOLD {
            self.samples.pop_front();
        }
    }
}
