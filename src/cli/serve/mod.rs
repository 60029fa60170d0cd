//! `gamma serve`: the memory stage over HTTP, with no ROS.

mod episode;
mod http;
mod protocol;
mod stage;
mod wording;

use gamma_world::detector::DetectorKind;
use std::{
    fs,
    net::{IpAddr, TcpListener},
    path::PathBuf,
    process::ExitCode,
    sync::mpsc,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use gamma_episode::Outcome;
use stage::Stage;

use crate::{
    ablation::Ablation,
    models::{Agents, Models},
};

#[derive(Args)]
pub struct Arguments {
    /// A bundled pack's name, or a pack's folder
    #[arg(long)]
    pack: String,
    /// 0 takes a free one
    #[arg(long, default_value = "8899")]
    port: u16,
    /// Whoever can reach it can reset the episode
    #[arg(long, default_value = "127.0.0.1")]
    host: IpAddr,
    /// The control steps a second of a client that does not say
    #[arg(long, default_value = "20", value_parser = clap::value_parser!(u32).range(1..=1000))]
    rate: u32,
    /// Write each episode as a bag in this folder
    #[arg(long, value_name = "FOLDER")]
    record: Option<PathBuf>,
    /// In a doubt, take the best guess and do not hold. It may be the wrong object
    #[arg(long)]
    guess: bool,
    /// compact, color or sam3 [default: the pack's]
    #[arg(long)]
    detector: Option<DetectorKind>,
    #[command(flatten)]
    ablation: Ablation,
    #[command(flatten)]
    models: Models,
    #[command(flatten)]
    agents: Agents,
}

pub fn run(
    Arguments { pack, port, host, rate, record, guess, detector, ablation, models, agents }: &Arguments,
) -> Result<ExitCode> {
    let pack = gamma_catalog::pack(pack)?;
    // The quick refusals come before a model's long load.
    let listener =
        TcpListener::bind((*host, *port)).with_context(|| format!("cannot listen on {host}, port {port}"))?;
    if let Some(folder) = record {
        fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    }
    let (detector, grounding) = models.detector(*detector, &pack)?;
    let (memory, mut setups) = agents.memory(&pack, models)?;
    setups.push(grounding);
    let ablation = if *guess { &ablation.never_asking() } else { ablation };
    let mut stage = Stage {
        detector,
        memory: ablation.applied_to(memory, &pack, &mut setups),
        setups,
        pack,
        control_step: Duration::from_secs(1) / *rate,
        bag_folder: record.clone(),
        episodes: 0,
        running: None,
    };

    let (sender, jobs) = mpsc::channel();
    let server = thread::spawn(move || http::serve(listener, sender));
    for (route, body, reply) in jobs {
        // A client that has hung up gets this answer when it repeats its tick.
        drop(reply.send(route(&mut stage, &body)));
    }
    stage.close(Outcome::Canceled, "the server was stopped", None)?;
    server.join().map_err(|_| anyhow!("the server's thread has panicked"))?.map(|()| ExitCode::SUCCESS)
}
