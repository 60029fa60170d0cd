//! A joint that stands away from its command. Its controller pushes it for as long as that lasts.

use std::time::Duration;

use crate::Joints;

#[derive(Clone, Copy, Debug)]
pub struct Stall {
    pub joint: usize,
    pub error: f64,
    pub lasted: Duration,
}

pub struct StallWatch {
    sag: f64,
    /// For each joint that is away from its command: where it has stood, and since when.
    standing: Vec<Option<(f64, Duration)>>,
}

impl StallWatch {
    /// A joint is away from its command by over `sag`, and stands while it moves by less than half of that.
    pub fn new(joints: usize, sag: f64) -> Self {
        Self { sag, standing: vec![None; joints] }
    }

    /// The stall that has lasted longest. It is timed as in [`TrackingLimit::watch`](super::TrackingLimit::watch).
    pub fn watch(
        &mut self,
        commanded: &Joints,
        measured: &Joints,
        now: Duration,
        measured_at: Duration,
    ) -> Option<Stall> {
        let mut stalls = vec![];
        for (joint, standing) in self.standing.iter_mut().enumerate() {
            let (position, error) = (measured[joint], (commanded[joint] - measured[joint]).abs());
            standing.take_if(|(place, _)| error <= self.sag || (position - *place).abs() > self.sag / 2.0);
            if error > self.sag {
                let (_, since) = standing.get_or_insert((position, now));
                stalls.push(Stall { joint, error, lasted: measured_at.saturating_sub(*since) });
            }
        }
        stalls.into_iter().max_by_key(|stall| stall.lasted)
    }

    pub fn forget(&mut self) {
        self.standing.fill(None);
    }
}
