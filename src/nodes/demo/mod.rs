//! `gamma demo`: the live graph, a process a node, on a bundled episode.

mod graph;
mod picture;

use std::{
    path::{Path, PathBuf},
    process::{self, ExitCode},
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::{CommandFactory, Parser};
use gamma_episode::{Episode, Outcome};
use gamma_grounding::sources::Choice;
use gamma_storage::{
    bag::Bag,
    bank_store::BankStore,
    files::{self, MEGABYTE},
    run_record::dated_name,
};
use gamma_text::terminal::say;
use gamma_vision::decode;
use graph::Graph;
use serde::Deserialize;

use crate::{
    INTERRUPTED, parameters,
    player::{Player, Tape},
    ros::{self, Arguments, Start, Stop},
};

/// Reading libtorch from a cold disk can take most of this. A parameter file may ask for a download, and has no limit.
const START_TIMEOUT: Duration = Duration::from_secs(120);

/// Run the live graph on a bundled episode
#[derive(Parser)]
#[command(name = "gamma demo", bin_name = "gamma demo")]
struct Options {
    /// A new folder for the bank, the bag and the picture [default: one in ~/.ros/gamma/demos]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// How fast to play, where 1 is real time
    #[arg(long, default_value_t = 1.0)]
    rate: f64,
    /// A ROS parameter file for the nodes, such as params/paper_9b.yaml
    #[arg(long, value_name = "FILE")]
    params_file: Option<PathBuf>,
    /// Drive a simulated arm instead. Only `scripts/run demo --arm` can, as it installs the simulator
    #[arg(long)]
    arm: bool,
}

/// `config/demo/demo.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    bag: String,
    pack: String,
    instruction: String,
    execution_start: f64,
}

pub fn run() -> Result<ExitCode> {
    gamma_catalog::completion::answer_for("demo", Options::command);
    let Options { out, rate, params_file, arm } = Options::parse();
    ensure!(!arm, "the simulated arm is not installed with gamma; in its source folder, run `scripts/run demo --arm`");
    let bundled = gamma_catalog::share()?.join("config/demo");
    let script: Script = files::read_text(&bundled.join("demo.yaml"), MEGABYTE)?.parse()?;
    let tape = Tape::new(Bag::open(&bundled.join(&script.bag))?, &Choice::default())?;
    let player = Player {
        instruction: script.instruction.clone(),
        execution_start: tape.first_image + Duration::try_from_secs_f64(script.execution_start)?,
        rate: Player::check_rate(rate)?,
        keeps_time: false,
        patience: params_file.is_none().then_some(START_TIMEOUT),
        tape,
    };
    let name = format!("demos/{}", dated_name(process::id()));
    let out = std::path::absolute(out.map_or_else(|| gamma_catalog::data_path("", &name), Ok)?)?;
    files::create_folder(&out)?;

    // In a namespace of its own, so that it cannot reach a real arm's executor.
    let namespace = format!("/demo_{}", process::id());
    say(format_args!(
        "Starting the graph in {namespace}, and playing a recorded RoboMME episode into it.\nInstruction: {}\n",
        script.instruction
    ));
    let context = ros::context()?;
    let played = Stop::supervise([|stop| {
        ros::block_on(async {
            let mut graph = Graph::start(&namespace, &script.pack, &out, params_file.as_deref())?;
            let start = Start::new(context, "player", &namespace, parameters::COMMON, &Arguments::default(), stop)?;
            let played = tokio::select! {
                biased;
                played = player.play(start) => played,
                error = graph.first_exit() => Err(error),
            };
            graph.stop().await;
            played
        })
    }])?;
    played.into_iter().flatten().next().map_or(Ok(ExitCode::from(INTERRUPTED)), |episode| report(&episode, &out))
}

fn report(episode: &Episode, out: &Path) -> Result<ExitCode> {
    say(format_args!("\nEpisode {}: {}\n\nThe bank:", episode.outcome, episode.reason));
    let store = BankStore::open_to_read(&out.join("bank.sqlite"))?;
    for stored in store.episodes()? {
        store.lines(&stored)?.lines.iter().for_each(|line| say(format_args!("{:>3}  {}", line.index, line.entry.text)));
    }
    if episode.outcome != Outcome::Completed {
        return Ok(ExitCode::FAILURE);
    }
    let (bag, picture) = (out.join(&episode.id), out.join("run.png"));
    files::create_file(&picture, &decode::to_png(&picture::picture(&bag)?)?)?;
    say(format_args!("\nBag:     {}\nPicture: {}", bag.display(), picture.display()));
    Ok(ExitCode::SUCCESS)
}
