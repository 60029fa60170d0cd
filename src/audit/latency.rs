//! The time from a window's last frame to its subgoal, over a live run's ticks.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Latency {
    pub ticks: usize,
    pub median_ms: f32,
    pub p95_ms: f32,
    pub worst_ms: f32,
}

impl Latency {
    /// `None` for a replay, which has no such times.
    pub(crate) fn of(mut seconds: Vec<f32>) -> Option<Self> {
        seconds.sort_by(f32::total_cmp);
        let percentile =
            |percent: usize| Some(1000.0 * seconds.get((seconds.len() * percent).div_ceil(100).checked_sub(1)?)?);
        Some(Self {
            ticks: seconds.len(),
            median_ms: percentile(50)?,
            p95_ms: percentile(95)?,
            worst_ms: percentile(100)?,
        })
    }
}

impl fmt::Display for Latency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { median_ms, p95_ms, worst_ms, .. } = self;
        write!(
            f,
            "From the last frame to the subgoal: {median_ms:.1} ms, {p95_ms:.1} at the 95th percentile, {worst_ms:.1} at worst."
        )
    }
}
