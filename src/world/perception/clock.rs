//! Telling one bad stamp from a clock that has jumped. A bad stamp costs its own frame, and no other.

use std::{mem, time::Duration};

use crate::stamp::Stamp;

/// Whatever happened in a longer gap is lost, so the memory could no longer be trusted.
pub const LONGEST_GAP: Duration = Duration::from_secs(60);
/// This many frames in a row on another time are no accident.
const STRAYS_OF_A_JUMP: u32 = 4;
const MAX_REPEATS: u32 = 30;
/// A frame is believed at once if it comes within this many of the camera's intervals, as after one lost frame.
const USUAL_INTERVALS: f64 = 2.5;
/// What a driver sends that has not set the stamp. A simulator's clock may also start there.
const UNSET: Stamp = Stamp(0);

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ClockError {
    #[error("the camera's time jumped back by {0:.3} s, as it does when a bag plays in a loop")]
    JumpedBack(f64),
    #[error("the camera's time jumped ahead by {0:.0} s, and the limit is {limit} s", limit = LONGEST_GAP.as_secs())]
    JumpedAhead(f64),
    #[error("the camera's stamps stand still at {0}; set each image's header.stamp")]
    StandsStill(Stamp),
}

/// Lets frames through whose stamps rise. A frame that follows a pause waits for the next to bear it out. So does the
/// first, unless one from just before it is known.
pub struct CameraClock<F> {
    /// Frames that are this near in time are never doubted.
    stride: Duration,
    /// The last stamp that was believed, and the time from the one before it.
    last: Option<(Stamp, Duration)>,
    /// The stamp of the frame before the first that this clock was given.
    lead_in: Option<Stamp>,
    /// One frame or, before any is believed, the last two that contradict each other.
    waiting: Vec<(Stamp, F)>,
    /// The stamp that came last, and how often in a row it has come again.
    repeats: Option<(Stamp, u32)>,
    strays: u32,
    left_out: Vec<Stamp>,
}

impl<F> CameraClock<F> {
    pub fn new(stride: Duration) -> Self {
        Self { stride, last: None, lead_in: None, waiting: vec![], repeats: None, strays: 0, left_out: vec![] }
    }

    /// The camera was already running, and this was its last stamp.
    pub fn lead_in(&mut self, stamp: Stamp) {
        self.lead_in = Some(stamp);
    }

    /// Gives the frames that are now believed, in order.
    pub fn handle(&mut self, stamp: Stamp, frame: F) -> Result<Vec<(Stamp, F)>, ClockError> {
        if self.is_a_repeat(stamp)? {
            return Ok(vec![]);
        }
        if self.lead_in.take().is_some_and(|before| before < stamp && stamp <= before + self.stride) {
            self.believe(stamp);
            return Ok(vec![(stamp, frame)]);
        }
        let mut believed = vec![];
        if let Some(at) = self.waiting.iter().position(|(waiting, _)| self.bears_out(*waiting, stamp)) {
            let (earlier, frame) = self.waiting.remove(at);
            self.believe(earlier);
            believed.push((earlier, frame));
        }
        let Some((last, interval)) = self.last else {
            if self.waiting.len() > 1 {
                self.left_out.push(self.waiting.remove(0).0);
            }
            self.waiting.push((stamp, frame));
            return Ok(believed);
        };
        if stamp < last - self.stride || stamp > last + LONGEST_GAP {
            self.count_stray(stamp, last)?;
            return Ok(believed);
        }
        self.strays = 0;
        // Drivers do swap two frames now and then, and the late one is of no use.
        if stamp <= last {
            return Ok(believed);
        }
        if stamp <= last + self.stride.max(interval.mul_f64(USUAL_INTERVALS)) {
            self.believe(stamp);
            believed.push((stamp, frame));
        } else {
            self.leave_out_the_waiting();
            self.waiting.push((stamp, frame));
        }
        Ok(believed)
    }

    /// Gives the frame that waits, as no other will come in time, or as its stamp is known to be right.
    pub fn release(&mut self) -> Option<(Stamp, F)> {
        let (stamp, frame) = self.waiting.pop()?;
        self.believe(stamp);
        Some((stamp, frame))
    }

    /// It is known to be this late, with or without a frame.
    pub fn pass_time(&mut self, stamp: Stamp) {
        if let Some((last, _)) = &mut self.last {
            *last = stamp.max(*last);
        }
    }

    /// The bad stamps that have been found since the last call.
    pub fn take_left_out(&mut self) -> Vec<Stamp> {
        mem::take(&mut self.left_out)
    }

    fn is_a_repeat(&mut self, stamp: Stamp) -> Result<bool, ClockError> {
        let count = match self.repeats {
            Some((repeated, count)) if repeated == stamp => count + 1,
            _ => 0,
        };
        self.repeats = Some((stamp, count));
        if count > MAX_REPEATS { Err(ClockError::StandsStill(stamp)) } else { Ok(count > 0) }
    }

    fn bears_out(&self, waiting: Stamp, next: Stamp) -> bool {
        let reach = if waiting == UNSET { 2 * self.stride } else { LONGEST_GAP };
        waiting < next && next <= waiting + reach
    }

    fn believe(&mut self, stamp: Stamp) {
        let interval = self.last.and_then(|(last, _)| Duration::try_from_secs_f64(stamp.seconds_since(last)).ok());
        self.last = Some((stamp, interval.unwrap_or(self.stride)));
        self.leave_out_the_waiting();
    }

    fn leave_out_the_waiting(&mut self) {
        self.left_out.extend(self.waiting.drain(..).map(|(stamp, _)| stamp));
    }

    fn count_stray(&mut self, stamp: Stamp, last: Stamp) -> Result<(), ClockError> {
        self.strays += 1;
        if self.strays < STRAYS_OF_A_JUMP {
            self.left_out.push(stamp);
            Ok(())
        } else if stamp < last {
            Err(ClockError::JumpedBack(last.seconds_since(stamp)))
        } else {
            Err(ClockError::JumpedAhead(stamp.seconds_since(last)))
        }
    }
}
