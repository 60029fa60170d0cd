//! How far the arm may fall behind its commands: a collision, a reflex, or a controller that is not running.

use std::time::Duration;

use crate::Joints;

#[derive(Clone, Debug)]
pub struct TrackingLimit {
    most: f64,
    lasting: Duration,
    exceeded_since: Option<Duration>,
}

impl TrackingLimit {
    pub fn new(most: f64, lasting: Duration) -> Self {
        Self { most, lasting, exceeded_since: None }
    }

    /// The worst joint and its error, once that has lasted.
    ///
    /// A late measurement is behind the present command even if the arm is not. So an error counts from when it is
    /// first seen, and has lasted only if a measurement that was taken that much later still shows it.
    pub fn watch(&mut self, error: &Joints, now: Duration, measured_at: Duration) -> Option<(usize, f64)> {
        self.exceeded_since = (error.amax() > self.most).then(|| self.exceeded_since.unwrap_or(now));
        self.exceeded_since.filter(|since| measured_at >= *since + self.lasting).map(|_| (error.iamax(), error.amax()))
    }

    pub fn forget(&mut self) {
        self.exceeded_since = None;
    }
}
