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
    /// They closed further, and nothing stopped them. So what they held is gone.
    Slipped,
    /// They closed all the way.
    Missed,
}

pub fn is_shut(width: f64) -> bool {
    width < EMPTY + STROKE
}

/// Each width is the fingers' own, as they stalled or at their narrowest since.
#[derive(Clone, Copy, Default)]
enum Hold {
    #[default]
    Nothing,
    Firm {
        width: f64,
    },
    /// They are closing further. What they held has slipped out, or is turning flat against them.
    Tightening {
        narrowest: f64,
    },
}

#[derive(Default)]
pub struct Fingers {
    /// The width that has lasted longest up to now, and since when.
    steady: Option<(f64, Stamp)>,
    /// The greatest width since the last grasp.
    widest: f64,
    hold: Hold,
}

impl Fingers {
    pub fn are_sensed(&self) -> bool {
        self.steady.is_some()
    }

    pub fn handle(&mut self, stamp: Stamp, width: f64) -> Option<FingerEvent> {
        let (steady, since) =
            self.steady.filter(|(steady, _)| (width - steady).abs() <= STALL_WIDTH).unwrap_or((width, stamp));
        self.steady = Some((steady, since));
        let still_since = (stamp >= since + STALL_TIME).then_some(since);
        match self.hold {
            Hold::Nothing => self.handle_empty(width, still_since),
            _ if width <= EMPTY => self.let_go(width, FingerEvent::Slipped),
            Hold::Firm { width: held } if width >= held + STROKE => self.let_go(width, FingerEvent::Opened),
            Hold::Firm { width: held } if width > held - STROKE => None,
            Hold::Firm { .. } => self.handle_tightening(width, width, still_since),
            Hold::Tightening { narrowest } => self.handle_tightening(width, narrowest.min(width), still_since),
        }
    }

    fn handle_empty(&mut self, width: f64, still_since: Option<Stamp>) -> Option<FingerEvent> {
        if width <= EMPTY && self.widest >= EMPTY + STROKE {
            self.widest = width;
            return Some(FingerEvent::Missed);
        }
        self.widest = self.widest.max(width);
        let since = still_since.filter(|_| width > EMPTY && width <= self.widest - STROKE)?;
        self.hold = Hold::Firm { width };
        Some(FingerEvent::Stalled(since))
    }

    fn handle_tightening(&mut self, width: f64, narrowest: f64, still_since: Option<Stamp>) -> Option<FingerEvent> {
        let has_stalled = still_since.is_some();
        if width >= narrowest + STROKE || has_stalled && is_shut(width) {
            return self.let_go(width, FingerEvent::Slipped);
        }
        self.hold = if has_stalled { Hold::Firm { width } } else { Hold::Tightening { narrowest } };
        None
    }

    fn let_go(&mut self, width: f64, event: FingerEvent) -> Option<FingerEvent> {
        (self.hold, self.widest) = (Hold::Nothing, width);
        Some(event)
    }
}
