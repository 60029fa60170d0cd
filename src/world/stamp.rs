//! Time on the camera's clock.

use std::{fmt, ops, time::Duration};

use serde::{Deserialize, Serialize};

const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// Nanoseconds since the clock's epoch, whichever that is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Time", into = "Time")]
pub struct Stamp(pub i64);

impl Stamp {
    /// The least that puts one event after another.
    pub const INSTANT: Duration = Duration::from_nanos(1);

    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * 1e9).round() as i64)
    }

    /// From the fields of a `builtin_interfaces/Time`.
    pub fn from_parts(sec: i32, nanosec: u32) -> Self {
        Self(i64::from(sec) * NANOS_PER_SECOND + i64::from(nanosec))
    }

    /// Those fields. Seconds that do not fit become the nearest that do.
    pub fn to_parts(self) -> (i32, u32) {
        let sec = self.0.div_euclid(NANOS_PER_SECOND).clamp(i32::MIN.into(), i32::MAX.into());
        (sec as i32, self.0.rem_euclid(NANOS_PER_SECOND) as u32)
    }

    /// Negative when `earlier` is in fact later.
    pub fn seconds_since(self, earlier: Self) -> f64 {
        self.0.saturating_sub(earlier.0) as f64 / 1e9
    }
}

fn nanos(duration: Duration) -> i64 {
    duration.as_nanos().try_into().unwrap_or(i64::MAX)
}

impl ops::Add<Duration> for Stamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(nanos(duration)))
    }
}

impl ops::Sub<Duration> for Stamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(nanos(duration)))
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.seconds_since(Self(0)))
    }
}

/// `builtin_interfaces/Time`.
#[derive(Serialize, Deserialize)]
struct Time {
    sec: i32,
    nanosec: u32,
}

impl From<Time> for Stamp {
    fn from(time: Time) -> Self {
        Self::from_parts(time.sec, time.nanosec)
    }
}

impl From<Stamp> for Time {
    fn from(stamp: Stamp) -> Self {
        let (sec, nanosec) = stamp.to_parts();
        Self { sec, nanosec }
    }
}
