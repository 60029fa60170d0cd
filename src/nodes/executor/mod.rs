//! `executor`: takes an observation and a subgoal to the policy, and its limited actions to the arm.

pub mod cameras;
pub mod client;
pub mod gripper;
pub mod inputs;
mod outputs;
pub mod policy;
mod primitives;
mod running;
pub mod setup;
mod wire;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use gamma_storage::{
    setup::{POLICY_METADATA, Setting},
    topics,
};
use inputs::{Event, listen};
use policy::Policy;
use running::Running;
pub use setup::PARAMETERS;
use setup::{POLICY_URL, Setup};
use tokio::time::{Instant, sleep_until};

use crate::ros::{Delivery, Start};

pub const EXECUTE_PRIMITIVE: &str = "gamma/execute_primitive";
pub const EXECUTE_SUBGOAL: &str = "gamma/execute_subgoal";
pub const STOP: &str = "gamma/stop";
pub const RESUME: &str = "gamma/resume";
pub const HOME: &str = "gamma/home";

/// With no task, the inputs are looked at this seldom.
const IDLE_CYCLE: Duration = Duration::from_millis(200);

pub async fn run(start: Start) -> Result<()> {
    let (setup, client) = Setup::load(&start.parameters)?;
    let arbiter = setup.arbiter()?;
    let Setup { pack, robot, embodiment, settings, .. } = &setup;
    if settings.is_dry_run {
        log::warn!(
            "`enable_motion` is not set, so this is a dry run and nothing moves; watch gamma/dry_run/trajectory"
        );
    }
    embodiment.check_gripper(&robot.gripper).unwrap_or_else(|why| log::warn!("{why}"));
    let mut wiring = start.wire::<Event>()?;
    listen(&mut wiring, &setup)?;
    for url in wiring.setup.parameters.iter_mut().filter(|it| it.name == POLICY_URL.name) {
        url.value = client.place().into();
    }
    let mut metadata = client.metadata();
    let policy = Policy { client, embodiment: Arc::clone(embodiment), frame: pack.spec().frame };
    let (policy, mut replies) = policy.start(wiring.advertise(&topics::POLICY, Delivery::Volatile)?);
    let mut running = Running::start(wiring, &setup, arbiter, policy)?;

    let started = Instant::now() - running.node.elapsed();
    let mut polled = Duration::ZERO;
    let outcome = loop {
        let cycle = if running.arbiter.is_idle() { IDLE_CYCLE } else { settings.cycle };
        let due = cycle * (polled.div_duration_f64(cycle) as u32 + 1);
        let handled = tokio::select! {
            // What has come is taken first, so that no command goes out after a stop that is waiting.
            biased;
            event = running.node.next() => match event {
                Some(event) => running.handle(event),
                None => break Ok(()),
            },
            Some(reply) = replies.recv() => {
                running.arbiter.handle_reply(reply, running.node.elapsed());
                Ok(())
            }
            Ok(()) = metadata.changed() => {
                let model = metadata.borrow_and_update().as_ref().map(|json| Setting::new(POLICY_METADATA, json));
                running.node.record_models(model.into_iter().collect())
            }
            () = sleep_until(started + due) => {
                polled = running.node.elapsed().max(due);
                running.cycle(polled).await
            }
        };
        if handled.is_err() {
            break handled;
        }
    };
    running.shut_down().and(outcome)
}
