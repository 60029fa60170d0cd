//! What the fingers are told, and what they do, by the same reading of their width that the harness has.

use std::time::Duration;

use gamma_world::{
    perception::{FingerEvent, Fingers},
    stamp::Stamp,
};

use crate::{embodiment::Measured, robot::Gripper};

/// In metres: fingers whose width changes by less are still.
const STILL: f64 = 0.001;
/// Fingers that have been still for this long have done what they can.
const FINGERS_DONE: Duration = Duration::from_millis(500);
/// Fingers that have not begun to move by then will not. It allows for a slow driver.
const FINGERS_START: Duration = Duration::from_secs(2);

pub struct Grip {
    gripper: Gripper,
    is_dry_run: bool,
    fingers: Fingers,
    /// What the fingers have done in this cycle.
    pub event: Option<FingerEvent>,
    /// The hand's height as it took what it holds.
    pub taken_at: Option<f64>,
    width: f64,
    /// The width at which the fingers last moved, and when.
    steady: (f64, Duration),
    /// Whether the last command was to close, and when it was sent.
    sent: Option<(bool, Duration)>,
}

impl Grip {
    pub fn new(gripper: Gripper, is_dry_run: bool) -> Self {
        let (fingers, steady) = Default::default();
        Self { gripper, is_dry_run, fingers, event: None, taken_at: None, width: 0.0, steady, sent: None }
    }

    pub fn watch(&mut self, measured: &Measured, now: Duration) {
        self.width = measured.width;
        self.event = self.fingers.handle(Stamp(0) + now, measured.width);
        if let Some(event) = self.event {
            self.taken_at = matches!(event, FingerEvent::Stalled(_)).then_some(measured.hand.translation.z);
        }
        if (measured.width - self.steady.0).abs() > STILL {
            self.steady = (measured.width, now);
        }
    }

    /// Whether a command must go out now, for the fingers to close or to open.
    pub fn poll_command(&mut self, closes: bool, now: Duration) -> bool {
        let is_repeat = self.sent.is_some_and(|(last, _)| last == closes);
        // Fingers may stand wider than the robot file's `open`. Some drivers take any narrower target for a grasp.
        let would_narrow = !closes && self.width >= self.gripper.open_width() && !self.is_dry_run;
        if is_repeat || would_narrow {
            return false;
        }
        self.sent = Some((closes, now));
        true
    }

    /// The next command is sent even if it is the same as the last.
    pub fn forget_command(&mut self) {
        self.sent = None;
    }

    /// The same, if the fingers have had their time and do not show the last: it failed, or someone has moved them.
    pub fn forget_unheeded_command(&mut self, now: Duration) {
        let Some((closes, at)) = self.sent else { return };
        if !self.is_dry_run && !self.gripper.shows(closes, self.width) && self.outcome(closes, at, now).is_some() {
            self.forget_command();
        }
    }

    /// How fingers that were told to close or to open at `began` have ended. `None` while they may still move.
    pub fn outcome(&self, closes: bool, began: Duration, now: Duration) -> Option<Result<(), String>> {
        let (_, moved_at) = self.steady;
        let has_obeyed = moved_at > began || self.gripper.shows(closes, self.width) || self.is_dry_run;
        if now < moved_at.max(began) + if has_obeyed { FINGERS_DONE } else { FINGERS_START } {
            return None;
        }
        // Fingers that close on something as wide as themselves do not move either.
        if has_obeyed || closes {
            return Some(Ok(()));
        }
        Some(Err(format!("the fingers stay {:.1} cm apart; see the log of the gripper's driver", 100.0 * self.width)))
    }
}
