//! How long a stage works on each tick, for the record.

use std::time::{Duration, Instant};

use anyhow::Result;
use gamma_storage::{messages::Timing, topics};
use gamma_world::window::Tick;

use super::{Delivery, Publisher, Wiring};

pub struct Stopwatch(Publisher<Timing>);

impl Stopwatch {
    pub fn new<E: Send + 'static>(wiring: &mut Wiring<E>) -> Result<Self> {
        wiring.advertise(&topics::TIMING, Delivery::Volatile).map(Self)
    }

    pub fn time<T>(&self, stage: &str, tick: &Tick, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let done = work();
        self.report(stage, tick, began.elapsed());
        done
    }

    pub fn report(&self, stage: &str, tick: &Tick, took: Duration) {
        let timing = Timing { tick: tick.clone(), stage: stage.into(), seconds: took.as_secs_f32() };
        self.0.send(&timing).unwrap_or_else(|error| log::warn!("a timing is not recorded: {error:#}"));
    }
}
