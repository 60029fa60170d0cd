//! `grounding`: samples frames by their stamps, detects and tracks, and publishes one window a tick.
//!
//! It also carries the conductor's [`Deputy`].

mod episodes;
mod inputs;
mod latency;
mod pause;
pub mod setup;

use std::time::{Duration, Instant};

use anyhow::Result;
use episodes::Grounding;
use gamma_back_ends::BackEnds;
use gamma_storage::{messages::Timing, topics};
use gamma_world::detector::DetectorKind;
use inputs::Event;
use latency::Latency;
use pause::Pause;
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
    let detectors = grounding.detector.kinds();
    wiring.setup.models = back_ends.detector_models(&detectors, &grounding.pack, &sam3)?;
    inputs::listen(&mut wiring, grounding.detector.as_topic().is_some())?;
    let mut deputy = Deputy::new(&mut wiring, Event::Deputy)?;
    let windows = wiring.advertise(&topics::WINDOW, Delivery::Ticks)?;
    let frames_out = wiring.advertise(&topics::FRAMES, Delivery::TicksInTwoParts)?;
    let open_windows = wiring.advertise(&topics::OPEN_WINDOW, Delivery::Newest)?;

    let tick_length = Duration::from_secs_f64(grounding.pack.pack.spec().tick.seconds);
    let (mut latency, mut pause) = (Latency::default(), Pause::default());
    let (stopwatch, mut worked) = (Stopwatch::new(&mut wiring)?, Duration::ZERO);
    let mut node = wiring.start()?;
    while let Some(event) = node.next().await {
        match event {
            Event::Deputy(news) => {
                deputy.handle(news, node.now())?;
                continue;
            }
            Event::Picture(ref picture) => picture.stamp().iter().for_each(|it| latency.handle_frame(*it, node.now())),
            Event::Directive(ref tick) => {
                pause.handle_directive(tick);
                if let Some(took) = latency.handle_directive(tick, node.now()) {
                    stopwatch.report(Timing::LATENCY, tick, took);
                }
            }
            _ => {}
        }
        let began = Instant::now();
        let paused = grounding.pause(pause.lasts(node.elapsed()));
        let handled = paused.and(grounding.handle(event, node.now(), node.lag()));
        grounding.track_ahead();
        worked = if grounding.is_at_work() { worked + began.elapsed() } else { Duration::ZERO };
        node.acknowledge(&grounding.episode)?;
        while let Some((window, frames)) = grounding.poll(node.now()) {
            // The frames go first, so that no tick is decided whose frames could still die with this node.
            node.publish(&frames_out, &frames).await?;
            node.publish(&windows, &window).await?;
            latency.handle_window(&window);
            if detectors.contains(&DetectorKind::Sam3) {
                pause.begin(&window.tick, tick_length.saturating_sub(worked), node.elapsed());
            }
            stopwatch.report("grounding", &window.tick, std::mem::take(&mut worked));
        }
        if let Some(frames) = grounding.poll_first_part() {
            node.publish(&frames_out, &frames).await?;
        }
        if open_windows.has_subscribers()
            && let Some(open) = grounding.poll_open_window()
        {
            open_windows.send(&open)?;
        }
        if let Err(error) = handled {
            grounding.give_up();
            node.fault(&error)?;
        }
    }
    Ok(())
}
