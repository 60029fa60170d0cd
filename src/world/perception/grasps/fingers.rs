//! Reading grasps from the gripper's width, in metres.

use std::time::Duration;

use crate::stamp::Stamp;

/// Fingers that are closer than this hold nothing.
const EMPTY: f64 = 0.004;
/// A change of width that is meant. Fingers on a 37 mm cube give by under 2 mm while it is carried.
const STROKE: f64 = 0.008;
/// Fingers have stalled once their width has stayed within `STALL_WIDTH` for `STALL_TIME`.
const STALL_WIDTH: f64 = 0.0015;
const STALL_TIME: Duration = Duration::from_millis(150);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FingerEvent {
    /// They closed, and something has stopped them since this stamp.
    Stalled(Stamp),
    Opened,
    /// They closed further, so what they held is gone.
    Slipped,
    /// They closed all the way.
    Missed,
}

pub fn is_shut(width: f64) -> bool {
    width < EMPTY + STROKE
}

#[derive(Default)]
pub struct Fingers {
    /// The width that has lasted longest up to now, and since when.
    steady: Option<(f64, Stamp)>,
    /// The greatest width since the last grasp.
    widest: f64,
    holding: Option<f64>,
}

impl Fingers {
    pub fn are_sensed(&self) -> bool {
        self.steady.is_some()
    }

    pub fn handle(&mut self, stamp: Stamp, width: f64) -> Option<FingerEvent> {
        let (steady, since) =
            self.steady.filter(|(steady, _)| (width - steady).abs() <= STALL_WIDTH).unwrap_or((width, stamp));
        self.steady = Some((steady, since));
        if let Some(held) = self.holding {
            if (width - held).abs() < STROKE && width > EMPTY {
                return None;
            }
            self.holding = None;
            if width > held {
                self.widest = width;
                return Some(FingerEvent::Opened);
            }
            // After a slip they close on nothing, which is no second event.
            self.widest = 0.0;
            return Some(FingerEvent::Slipped);
        }
        if width <= EMPTY && self.widest >= EMPTY + STROKE {
            self.widest = width;
            return Some(FingerEvent::Missed);
        }
        self.widest = self.widest.max(width);
        let stalled = width > EMPTY && width <= self.widest - STROKE && stamp >= since + STALL_TIME;
        self.holding = stalled.then_some(width);
        stalled.then_some(FingerEvent::Stalled(since))
    }
}
