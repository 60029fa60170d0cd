//! The operator's commands for a live graph. Each is a node of its own for as long as it runs.

mod console;
mod doctor;
mod marker;
mod play;
mod run;
mod series;
mod service;
mod session;
mod unknowns;

use std::{
    process::{self, ExitCode},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use clap::{CommandFactory, Parser, Subcommand};
use gamma_arm::{
    control::Hold,
    primitive::{Fault, Primitive},
};
use gamma_episode::{Health, Mark};
use gamma_storage::{messages::ArmStatus, topics};
use gamma_text::terminal::{NO_GRAPH, say};
use marker::Marker;
use r2r::std_srvs::srv::Trigger;
use service::{ANSWER_TIMEOUT, FIND_TIMEOUT, Service, loss_of, not_found};
use tokio::time::timeout;

use crate::{
    INTERRUPTED,
    executor::{HOME, RESUME, STOP, client::PrimitiveClient},
    parameters,
    ros::{self, Arguments, Delivery, Start, Stop},
};

#[derive(Parser)]
#[command(name = "gamma", bin_name = "gamma")]
struct Options {
    /// The graph's namespace
    #[arg(long, global = true, default_value = "/")]
    namespace: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run an episode or a series, and show its bank and subgoal as they change
    Run(run::Options),
    /// For `gamma mark`, which reads the command line
    #[command(hide = true)]
    Mark {
        #[arg(long)]
        succeeded: bool,
        #[arg(long)]
        note: String,
        #[arg(long)]
        episode: String,
    },
    /// Play a bag into a graph that has no executor. replay.launch.py starts both
    Play(play::Options),
    /// Take the arm to the policy's start pose
    Home,
    /// Open the fingers. Whatever they hold falls
    Release,
    /// Hold the arm until `gamma resume`. This is no emergency stop
    Stop,
    /// End a hold that a stop, a reflex or a blocked arm has latched
    Resume,
    /// Check a live set-up, and give a remedy for each finding
    Doctor(doctor::Options),
}

pub fn run() -> Result<ExitCode> {
    gamma_catalog::completion::answer(Options::command);
    let Options { namespace, command } = Options::parse();
    let (context, namespace) = (ros::context()?, format!("/{}", namespace.trim_matches('/')));
    let start = |stop| {
        Start::new(context.clone(), "operator", &namespace, parameters::COMMON, &Arguments::default(), stop)
            .with_context(|| format!("cannot join the namespace `{namespace}`"))
    };
    let codes = Stop::supervise([|stop: Stop| {
        // The node outlives a signal, so that a last cancel or stop can still go out.
        let (start, interrupted) = (start(Stop::default())?, stop.requested());
        ros::block_on(async {
            match command {
                Command::Run(options) => options.run(start, interrupted).await,
                Command::Mark { succeeded, note, episode } => {
                    mark(start, Mark { episode, succeeded, note }, interrupted).await
                }
                Command::Play(options) => options.run(start, interrupted).await,
                Command::Doctor(options) => options.run(start, &namespace, interrupted).await,
                Command::Home => trigger(start, HOME, "The arm is at home.", interrupted).await,
                Command::Release => release(start, interrupted).await,
                Command::Stop => {
                    trigger(start, STOP, "The arm holds until `gamma resume`.", std::future::pending()).await
                }
                Command::Resume => trigger(start, RESUME, "The hold has ended.", interrupted).await,
            }
        })
    }])?;
    Ok(codes.into_iter().next().unwrap_or(ExitCode::FAILURE))
}

async fn mark(start: Start, mark: Mark, interrupted: impl Future<Output = ()>) -> Result<ExitCode> {
    let mut wiring = start.wire::<()>()?;
    let marker = Marker::new(&mut wiring.node)?;
    let _node = wiring.start()?;
    let is_up = tokio::select! {
        is_up = marker.is_found() => is_up?,
        () = interrupted => return Ok(ExitCode::from(INTERRUPTED)),
    };
    if !is_up {
        return Ok(ExitCode::from(NO_GRAPH));
    }
    say(format_args!("Marked {}", marker.mark(&mark).await?));
    Ok(ExitCode::SUCCESS)
}

async fn release(start: Start, interrupted: impl Future<Output = ()>) -> Result<ExitCode> {
    let mut wiring = start.wire::<ArmStatus>()?;
    wiring.subscribe(&topics::ARM, Delivery::Latched, |status| status)?;
    let executor = PrimitiveClient::new(&mut wiring.node)?;
    let mut node = wiring.start()?;
    ensure!(executor.find().await?, not_found("executor"));
    let status = timeout(FIND_TIMEOUT, node.next()).await.ok().flatten().ok_or_else(|| not_found("executor"))?;
    ensure!(!status.is_dry_run, "`enable_motion` is not set, so nothing moves");
    ensure!(!status.is_latched, "{}. Cancel any episode before that, or the arm goes on with it", status.hold);

    let mut hold = status.hold;
    let opening = executor.perform(String::new(), &Primitive::Open, timeout(FIND_TIMEOUT, interrupted));
    let watching = async {
        while let Some(status) = node.next().await {
            hold = status.hold;
        }
        std::future::pending().await
    };
    let opened = tokio::select! {
        opened = opening => opened,
        never = watching => never,
    };
    match opened {
        Ok(_) => say("The fingers are open."),
        Err(Fault::Refused(why)) if !hold.is_empty() && hold != Hold::NoGoal.to_string() => {
            bail!("the fingers have not opened: {why}; the arm holds, as {hold}")
        }
        Err(why) => bail!("the fingers have not opened: {why}"),
    }
    Ok(ExitCode::SUCCESS)
}

/// An interruption stops the arm.
async fn trigger(start: Start, name: &str, done: &str, interrupted: impl Future<Output = ()>) -> Result<ExitCode> {
    let mut wiring = start.wire::<Health>()?;
    wiring.subscribe(&topics::HEALTH, Delivery::Volatile, |health| health)?;
    let [service, stop] = [name, STOP].map(|name| Service::<Trigger::Service>::new(&mut wiring.node, name, "executor"));
    let (mut node, service, stop) = (wiring.start()?, service?, stop?);
    let patience = if name == HOME { Duration::MAX } else { ANSWER_TIMEOUT };
    tokio::select! {
        response = service.call(Trigger::Request {}, patience) => {
            let Trigger::Response { success, message } = response?;
            ensure!(success, "{message}");
            say(done);
            Ok(ExitCode::SUCCESS)
        }
        error = loss_of("executor", &mut node) => Err(error),
        () = interrupted => {
            stop.call(Trigger::Request {}, ANSWER_TIMEOUT).await?;
            say("Interrupted. The arm holds until `gamma resume`.");
            Ok(ExitCode::from(INTERRUPTED))
        }
    }
}

/// A namespace that no graph uses.
fn private_namespace() -> String {
    format!("/gamma_trial_{}", process::id())
}
