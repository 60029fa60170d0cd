//! How far the arm may fall behind its commands: a collision, a reflex, or a controller that is not running.

use std::time::Duration;

use crate::Joints;

/// A measurement that comes late, or a servo's overshoot, lasts less.
const LASTING: Duration = Duration::from_millis(300);

#[derive(Clone, Debug)]
pub struct TrackingLimit {
    most: f64,
    exceeded_since: Option<Duration>,
}

impl TrackingLimit {
    pub fn new(most: f64) -> Self {
        Self { most, exceeded_since: None }
    }

    /// The worst joint and its error, once that has lasted.
    pub fn watch(&mut self, error: &Joints, now: Duration) -> Option<(usize, f64)> {
        self.exceeded_since = (error.amax() > self.most).then(|| self.exceeded_since.unwrap_or(now));
        self.exceeded_since.filter(|since| now >= *since + LASTING).map(|_| (error.iamax(), error.amax()))
    }

    pub fn forget(&mut self) {
        self.exceeded_since = None;
    }
}
