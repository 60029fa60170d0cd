//! The stream of trajectories. Each repeats what the last one promised, adds one cycle, and brakes to rest.
//!
//! So a trajectory that comes late changes nothing that has run, and to hold the arm it is enough to send no more.

use std::{collections::VecDeque, time::Duration};

use gamma_world::stamp::Stamp;

use super::{
    envelope::{Envelope, LEAD, State},
    hold::Hold,
};
use crate::Joints;

/// Seconds by which a motion's stamps may seem early. Joint states that are delayed have the same effect, and do no harm.
const MOST_EARLY: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Trajectory {
    /// On the robot's clock.
    pub start: Stamp,
    pub points: Vec<(Duration, State)>,
}

/// What the arm has been told, from a rest until the next.
pub struct Motion {
    /// The robot's clock as ours read zero. It is fixed for a motion, or its jitter would be the arm's.
    clock_origin: Stamp,
    /// The cycle of the first state.
    cycle: u64,
    /// One for each cycle from now on that has been promised.
    promised: VecDeque<State>,
    /// How long the last trajectory brakes from the newest state on. Worked out afresh, it could round to another time.
    braking: Duration,
}

impl Motion {
    pub fn from_rest(positions: Joints, cycle: u64, clock_origin: Stamp) -> Self {
        let promised = vec![State::at_rest(positions); LEAD as usize].into();
        Self { clock_origin, cycle, promised, braking: Duration::ZERO }
    }

    /// Whether this motion's stamps still fit the robot's clock, as `clock_origin` now gives it.
    ///
    /// They may be late by one cycle. Later than that, the arm is already braking as the next trajectory comes, and
    /// soon the controller rejects each one for ending in the past.
    pub fn check_clock(&self, clock_origin: Stamp, cycle: Duration) -> Result<(), Hold> {
        let late = clock_origin.seconds_since(self.clock_origin);
        if late > cycle.as_secs_f64() {
            return Err(Hold::RobotClockAhead);
        }
        if -late > MOST_EARLY {
            return Err(Hold::RobotClockBehind);
        }
        Ok(())
    }

    /// Goes on to this cycle as the arm does: along the last trajectory, and so into its braking.
    pub fn catch_up(&mut self, envelope: &Envelope, cycle: u64) {
        while self.cycle < cycle {
            if self.is_due() {
                self.promised.push_back(envelope.braked(self.newest(), self.braking));
                self.braking = self.braking.saturating_sub(envelope.cycle);
            }
            self.promised.pop_front();
            self.cycle = if self.is_at_rest() { cycle } else { self.cycle + 1 };
        }
    }

    /// False once this cycle has had its trajectory, as it has after a poll that came late in the last one.
    pub fn is_due(&self) -> bool {
        self.promised.len() == LEAD as usize
    }

    /// `None` if no trajectory is due, or if the limits leave nothing but the braking already sent.
    pub fn extend(&mut self, envelope: &Envelope, target: &Joints) -> Option<Trajectory> {
        if !self.is_due() {
            return None;
        }
        let next = envelope.toward(self.newest(), target)?;
        let (braking, rest) = envelope.stopped(&next);
        self.promised.push_back(next);
        self.braking = braking;
        let points = (0..).map(|cycles| envelope.cycle * cycles).zip(self.promised.iter().cloned());
        let points = points.chain((!braking.is_zero()).then_some((envelope.cycle * LEAD + braking, rest))).collect();
        let since_zero = Duration::from_nanos(envelope.cycle.as_nanos() as u64 * self.cycle);
        Some(Trajectory { start: self.clock_origin + since_zero, points })
    }

    pub fn present(&self) -> &State {
        &self.promised[0]
    }

    pub fn newest(&self) -> &State {
        &self.promised[self.promised.len() - 1]
    }

    pub fn is_at_rest(&self) -> bool {
        self.promised.iter().all(State::is_at_rest)
    }
}
