//! Sampling frames by their stamps, whatever the camera's rate.

use std::{collections::VecDeque, time::Duration};

use crate::{sampling::TickSpec, stamp::Stamp, window::Phase};

/// Stamps this close are one instant. It covers seconds that went through a float.
pub(super) const TOLERANCE: Duration = Duration::from_millis(1);

/// A frame that comes up to this much of a part too early counts for that part. Cameras jitter.
const EARLY_PARTS: f64 = 0.3;

/// A frame that is at most this much before a slot fills it at once. At 30 Hz no later one would be chosen, and waiting
/// to see that would hold the window up for a whole frame.
const NEAR_ENOUGH: Duration = Duration::from_millis(12);

/// Which frame is the execution's first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExecutionStart {
    NextFrame,
    /// The first frame yet to come that is not older than this.
    At(Stamp),
}

/// What the grid has settled, in order.
#[derive(Debug, PartialEq)]
pub enum Sampled<F> {
    /// The frame that is nearest to a slot.
    Frame(Stamp, F),
    /// A frame between two slots, which only the tracker reads.
    Between(Stamp, F),
    /// No frame came within half a stride of a slot.
    Missing,
    WindowEnd(WindowEnd),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WindowEnd {
    pub phase: Phase,
    pub number: u32,
    pub stamp: Stamp,
}

#[derive(Clone, Copy)]
struct Slot {
    phase: Phase,
    index: u32,
    stamp: Stamp,
}

/// Gives each slot, one a stride from a phase's first frame, its nearest frame. A stride has equal parts, at the
/// tracking rate, and the first frame of each is kept too. Other frames are never decoded.
///
/// The frames that it has kept are all kept again if they are sampled anew, so a record replays as it ran.
pub struct Grid<F> {
    stride: Duration,
    frames_a_window: u32,
    parts_a_stride: u32,
    /// The last part, of the stride before `next`, that has its frame. Part 0 has the slot before.
    filled_part: u32,
    execution_start: Option<ExecutionStart>,
    next: Option<Slot>,
    /// The last frame before `next`, if it is near enough to fill it.
    early: Option<(Stamp, F)>,
    last_stamp: Option<Stamp>,
    settled: VecDeque<Sampled<F>>,
}

impl<F> Grid<F> {
    /// Frames show a demonstration until [`Self::start_execution`] says otherwise.
    pub fn new(tick: TickSpec) -> Self {
        Self {
            stride: tick.stride(),
            frames_a_window: tick.frames(),
            parts_a_stride: tick.frames_a_stride(),
            filled_part: 0,
            execution_start: None,
            next: None,
            early: None,
            last_stamp: None,
            settled: VecDeque::new(),
        }
    }

    /// Only the first call counts.
    pub fn start_execution(&mut self, start: ExecutionStart) {
        self.execution_start.get_or_insert(start);
    }

    /// Whether a frame with this stamp would be the first of its phase.
    pub fn opens_phase(&self, stamp: Stamp) -> bool {
        self.next.is_none_or(|slot| slot.phase != self.phase_at(stamp))
    }

    /// A frame that is no later than the last one is ignored.
    pub fn handle_frame(&mut self, stamp: Stamp, frame: F) {
        if self.last_stamp >= Some(stamp) {
            return;
        }
        self.last_stamp = Some(stamp);
        if self.execution_start == Some(ExecutionStart::NextFrame) {
            self.execution_start = Some(ExecutionStart::At(stamp));
        }
        if self.opens_phase(stamp) {
            self.end_phase();
            self.next = Some(Slot { phase: self.phase_at(stamp), index: 0, stamp });
        }
        while let Some(slot) = self.next {
            let offset = stamp.0 - slot.stamp.0;
            let reach = self.stride.as_nanos() as i64 / 2;
            if stamp < slot.stamp - self.near_enough() {
                self.pass_early_frame();
                self.early = Some((stamp, frame));
                if -offset > reach {
                    self.pass_early_frame();
                }
                break;
            }
            // A frame that is about as near, but later, shows the scene as it is at the slot or after.
            let early = self.early.take_if(|(early, _)| offset > reach || 2 * (slot.stamp.0 - early.0) < offset);
            if early.is_none() && offset <= reach {
                self.pass_early_frame();
                self.settle(Some((stamp, frame)));
                break;
            }
            self.settle(early);
        }
    }

    /// Settles each slot up to `stamp` with the frames that have come, as no more will.
    pub fn pass_time(&mut self, stamp: Stamp) {
        while self.next.is_some_and(|slot| slot.stamp <= stamp + TOLERANCE) {
            let early = self.early.take();
            self.settle(early);
        }
        self.last_stamp = self.last_stamp.max(Some(stamp));
    }

    /// Closes the open window, as the camera has stopped. `last_input` is the newest stamp on any other input.
    pub fn flush(&mut self, last_input: Option<Stamp>) {
        if let Some(early) = self.early.take() {
            self.settle(Some(early));
        }
        let Some(slot) = self.next else { return };
        let previous = slot.stamp - self.stride;
        let has_later_input = last_input.is_some_and(|last| last > previous + TOLERANCE);
        if slot.phase == Phase::Execution && has_later_input || self.filled_part > 0 {
            self.settle(None);
        }
        while self.next.is_some_and(|slot| !self.opens_window(slot)) {
            self.settle(None);
        }
    }

    pub fn poll(&mut self) -> Option<Sampled<F>> {
        self.settled.pop_front()
    }

    /// It is never so early that it would else count as a frame between two slots.
    fn near_enough(&self) -> Duration {
        NEAR_ENOUGH.min(self.stride.mul_f64(EARLY_PARTS) / self.parts_a_stride).max(TOLERANCE)
    }

    fn phase_at(&self, stamp: Stamp) -> Phase {
        match self.execution_start {
            Some(ExecutionStart::NextFrame) => Phase::Execution,
            Some(ExecutionStart::At(start)) if stamp >= start - TOLERANCE => Phase::Execution,
            _ => Phase::Demonstration,
        }
    }

    /// The frame before the slot will not fill it. It is tracked all the same if its part of the stride has none.
    fn pass_early_frame(&mut self) {
        let (Some((stamp, frame)), Some(slot)) = (self.early.take(), self.next) else { return };
        let strides = stamp.seconds_since(slot.stamp - self.stride) / self.stride.as_secs_f64();
        let part = (strides * f64::from(self.parts_a_stride) + EARLY_PARTS) as u32;
        if part > self.filled_part && part < self.parts_a_stride {
            self.filled_part = part;
            self.settled.push_back(Sampled::Between(stamp, frame));
        }
    }

    fn opens_window(&self, slot: Slot) -> bool {
        (slot.index - 1).is_multiple_of(self.frames_a_window)
    }

    fn settle(&mut self, frame: Option<(Stamp, F)>) {
        let Some(slot) = self.next else { return };
        self.settled.push_back(frame.map_or(Sampled::Missing, |(stamp, frame)| Sampled::Frame(stamp, frame)));
        if slot.index.is_multiple_of(self.frames_a_window) {
            self.end_window(slot);
        }
        self.filled_part = 0;
        self.next = Some(Slot { index: slot.index + 1, stamp: slot.stamp + self.stride, ..slot });
    }

    /// A demonstration's last window is cut short, as the picture may jump where the execution starts.
    fn end_phase(&mut self) {
        if let Some(early) = self.early.take() {
            self.settle(Some(early));
        }
        // A frame between two slots needs a window too.
        if self.filled_part > 0 && self.next.is_some_and(|slot| self.opens_window(slot)) {
            self.next = self.next.map(|slot| Slot { index: slot.index + 1, stamp: slot.stamp + self.stride, ..slot });
        }
        if let Some(slot) = self.next.filter(|slot| !self.opens_window(*slot)) {
            let last_slot = slot.stamp - self.stride;
            let stamp = match self.execution_start {
                Some(ExecutionStart::At(start)) => last_slot.min(start),
                Some(ExecutionStart::NextFrame) | None => last_slot,
            };
            self.end_window(Slot { index: slot.index - 1, stamp, ..slot });
        }
    }

    fn end_window(&mut self, last: Slot) {
        let number = last.index.div_ceil(self.frames_a_window);
        self.settled.push_back(Sampled::WindowEnd(WindowEnd { phase: last.phase, number, stamp: last.stamp }));
    }
}
