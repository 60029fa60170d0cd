//! `grounding`: samples frames by their stamps, detects and tracks, and publishes one window a tick.
//!
//! It also carries the conductor's [`Deputy`].

mod episodes;
mod inputs;
pub mod setup;

use std::time::{Duration, Instant};

use anyhow::Result;
use episodes::Grounding;
use gamma_back_ends::BackEnds;
use gamma_storage::topics;
use inputs::Event;
pub use setup::PARAMETERS;

use crate::{
    conductor::deputy::Deputy,
    models::{self, SAM3_MODEL},
    ros::{Delivery, Start, Stopwatch},
};

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let mut grounding = start.load(|| Grounding::new(&start.parameters, back_ends))?;
    let mut wiring = start.wire::<Event>()?;
    let sam3 = models::model(&wiring.parameters, &SAM3_MODEL);
    wiring.setup.models = back_ends.detector_models(grounding.detector.kind(), &grounding.pack, &sam3)?;
    inputs::listen(&mut wiring, grounding.detector.as_topic().is_some())?;
    let mut deputy = Deputy::new(&mut wiring, Event::Deputy)?;
    let (windows, frames_out) =
        (wiring.advertise(&topics::WINDOW, Delivery::Ticks)?, wiring.advertise(&topics::FRAMES, Delivery::Ticks)?);

    let (stopwatch, mut worked) = (Stopwatch::new(&mut wiring)?, Duration::ZERO);
    let mut node = wiring.start()?;
    while let Some(event) = node.next().await {
        if let Event::Deputy(news) = event {
            deputy.handle(news, node.now())?;
            continue;
        }
        let began = Instant::now();
        let handled = grounding.handle(event, node.now(), node.lag());
        worked = if grounding.is_at_work() { worked + began.elapsed() } else { Duration::ZERO };
        node.acknowledge(&grounding.episode)?;
        while let Some((window, frames)) = grounding.poll(node.now()) {
            // The frames go first, so that no tick is decided whose frames could still die with this node.
            node.publish(&frames_out, &frames).await?;
            node.publish(&windows, &window).await?;
            stopwatch.report("grounding", &window.tick, std::mem::take(&mut worked));
        }
        if let Err(error) = handled {
            grounding.give_up();
            node.fault(&error)?;
        }
    }
    Ok(())
}
