//! The defaults of the nodes' time-outs, which a simulated episode uses too. `docs/parameters.md` describes each.

use std::time::Duration;

use gamma_world::sampling::TickSpec;

/// A parameter's default, with its text for the parameter's declaration.
#[derive(Clone, Copy)]
pub struct Preset<T> {
    pub value: T,
    pub text: &'static str,
}

macro_rules! seconds {
    ($seconds:literal) => {
        Preset { value: Duration::from_millis(($seconds as f64 * 1e3 + 0.5) as u64), text: stringify!($seconds) }
    };
}

macro_rules! count {
    ($count:literal) => {
        Preset { value: $count, text: stringify!($count) }
    };
}

// The executor's.
pub const STATE_MAX_AGE: Preset<Duration> = seconds!(0.15);
pub const CAMERA_MAX_AGE: Preset<Duration> = seconds!(0.5);
pub const SUBGOAL_MAX_TICKS: Preset<u32> = count!(3);
pub const CHUNK_MAX_AGE: Preset<Duration> = seconds!(2);
pub const POLICY_TIMEOUT: Preset<Duration> = seconds!(10);
pub const WARM_UP_TIMEOUT: Preset<Duration> = seconds!(180);

// The executor's and the baton node's.
pub const STARTUP_TIMEOUT: Preset<Duration> = seconds!(10);

// The conductor's.
pub const NODE_TIMEOUT: Preset<Duration> = seconds!(10);
pub const MAX_BACKLOG: Preset<u32> = count!(32);

// The grounding node's.
pub const STATE_TIMEOUT: Preset<Duration> = seconds!(0.5);

/// The conductor's `stale_after`, where that is not set.
pub fn stale_after(tick: TickSpec) -> Duration {
    Duration::from_secs_f64(3.0 * tick.seconds)
}

/// How long the executor goes on with a subgoal that is not renewed, given its `subgoal_max_ticks`.
pub fn subgoal_timeout(tick: TickSpec, max_ticks: u32) -> Duration {
    tick.stride() * tick.frames() * max_ticks
}
