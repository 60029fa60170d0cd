//! An unbroken stretch of frames.

use crate::stamp::Stamp;

#[derive(Clone, Copy, Debug)]
pub struct Streak {
    pub since: Stamp,
    pub frames: u32,
}

impl Streak {
    pub(super) fn extend(streak: &mut Option<Self>, stamp: Stamp) {
        streak.get_or_insert(Self { since: stamp, frames: 0 }).frames += 1;
    }

    pub fn lasts(streak: Option<Self>, seconds: f64, now: Stamp) -> bool {
        streak.is_some_and(|it| it.frames > 1 && now.seconds_since(it.since) >= seconds)
    }
}
