//! What the fingers do, by the same reading of their width that the harness has.

use std::time::Duration;

use gamma_world::{
    perception::{FingerEvent, Fingers},
    stamp::Stamp,
};

use crate::embodiment::Measured;

/// In metres: fingers whose width changes by less are still.
const STILL: f64 = 0.001;

#[derive(Default)]
pub struct Grip {
    fingers: Fingers,
    /// What the fingers have done in this cycle.
    pub event: Option<FingerEvent>,
    /// The hand's height as it took what it holds.
    pub taken_at: Option<f64>,
    /// The width at which the fingers last moved, and when.
    steady: (f64, Duration),
}

impl Grip {
    pub fn watch(&mut self, measured: &Measured, now: Duration) {
        self.event = self.fingers.handle(Stamp(0) + now, measured.width);
        if let Some(event) = self.event {
            self.taken_at = matches!(event, FingerEvent::Stalled(_)).then_some(measured.hand.translation.z);
        }
        if (measured.width - self.steady.0).abs() > STILL {
            self.steady = (measured.width, now);
        }
    }

    pub fn still_since(&self) -> Duration {
        self.steady.1
    }
}
