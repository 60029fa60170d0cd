//! The `gamma` command.

#![warn(clippy::print_stdout, clippy::print_stderr)]

mod ablation;
mod audit;
mod bank;
mod baton;
mod completions;
mod corpus;
mod detector;
mod handover;
mod help;
mod label;
mod liar;
mod mark;
mod models;
mod pack;
mod plan;
mod replay;
mod runs;
mod serve;
mod shard;

use std::{ffi::OsString, io::Write, process::ExitCode, sync::OnceLock};

use clap::{Args, CommandFactory, Parser, Subcommand};
use gamma_back_ends::{AgentKind, BackEnds, WITHOUT_TORCH};
use gamma_text::terminal;

static BACK_ENDS: OnceLock<BackEnds> = OnceLock::new();

fn back_ends() -> BackEnds {
    BACK_ENDS.get().copied().unwrap_or(WITHOUT_TORCH)
}

/// Verified memory for robot manipulation
#[derive(Parser)]
#[command(name = "gamma", bin_name = "gamma", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the live graph on a bundled episode
    #[command(disable_help_flag = true)]
    Demo(Rest),
    /// Make a pack from videos or bags, by drawing a box round each thing
    #[command(disable_help_flag = true)]
    Teach(Rest),
    /// Read an instruction back as steps, with nothing running
    Plan(Box<plan::Arguments>),
    /// Run these nodes in one process
    #[command(disable_help_flag = true)]
    Node(Rest),
    /// Run an episode, or a series of them, on a live graph
    #[command(disable_help_flag = true)]
    Run(Rest),
    /// Record whether an episode did what it was told
    Mark(mark::Arguments),
    /// Play a bag into a graph that has no executor
    #[command(disable_help_flag = true)]
    Play(Rest),
    /// Take the arm to the policy's start pose
    #[command(disable_help_flag = true)]
    Home(Rest),
    /// Open the fingers. Whatever they hold falls
    #[command(disable_help_flag = true)]
    Release(Rest),
    /// Hold the arm until `gamma resume`. This is no emergency stop
    #[command(disable_help_flag = true)]
    Stop(Rest),
    /// End a latched hold
    #[command(disable_help_flag = true)]
    Resume(Rest),
    /// Check a live set-up, and give a remedy for each finding
    #[command(disable_help_flag = true)]
    Doctor(Rest),
    /// Run the memory stage over a bag or a video, as fast as it can
    #[command(after_long_help = help::REPLAY)]
    Replay(Box<replay::Arguments>),
    /// List the recorded runs, compare groups of them, tag them or prune them
    #[command(after_long_help = help::RUNS)]
    Runs(Box<runs::Arguments>),
    /// Verify and diagnose a recorded run, or a folder of them
    Audit(Box<audit::Arguments>),
    /// List, show, verify and export the stored episodes
    Bank(bank::Arguments),
    /// Explore skills and the transitions between them, and run a task on them
    Baton(Box<baton::Arguments>),
    /// Serve the memory stage over HTTP, with no ROS
    Serve(Box<serve::Arguments>),
    /// Copy a LeRobot data set, with each episode's verified subtasks and outcome
    Label(Box<label::Arguments>),
    /// Make training records for the agents, audit them, and score a trained agent
    #[command(subcommand)]
    Corpus(Box<corpus::Command>),
    /// Make a pack, check one, or list them
    #[command(subcommand)]
    Pack(pack::Command),
    /// Label frames, and train the compact detector on them
    #[command(subcommand)]
    Detector(Box<detector::Command>),
    /// Print the script by which a shell completes gamma's commands
    Completions(completions::Arguments),
}

/// The arguments of a command that another program reads.
#[derive(Args)]
struct Rest {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

impl Command {
    fn may_need_torch(&self) -> bool {
        match self {
            Self::Replay(_) | Self::Serve(_) | Self::Label(_) | Self::Detector(_) => true,
            Self::Plan(arguments) => arguments.reasoner == AgentKind::Qwen,
            Self::Pack(command) => matches!(command, pack::Command::Check(_)),
            Self::Corpus(command) => command.may_need_torch(),
            Self::Audit(arguments) => arguments.is_a_what_if(),
            Self::Baton(arguments) => arguments.may_need_torch(),
            _ => false,
        }
    }
}

/// `quiet` is appended to the default filter.
pub fn start_logging(quiet: &str) {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or(format!("error,gamma=info{quiet}")))
        .format(|out, record| {
            writeln!(out, "{}: {}", record.level().as_str().to_lowercase(), terminal::printable(record.args()))
        })
        .init();
}

pub fn run(back_ends: BackEnds) -> ExitCode {
    BACK_ENDS.get_or_init(|| back_ends);
    handover::completion();
    gamma_catalog::completion::answer(Cli::command);
    let command = Cli::parse().command;
    // With many episodes at once, these commands say what matters of each themselves.
    let is_a_sweep = matches!(command, Command::Corpus(_) | Command::Label(_));
    let quiet = if is_a_sweep { ",gamma_grounding::grounder=error,gamma_grounding::replay=warn" } else { "" };
    start_logging(quiet);
    let outcome = match command {
        command if command.may_need_torch() && back_ends.0.is_none() && handover::has_torch() => handover::torch(),
        Command::Demo(_) => handover::demo(),
        Command::Teach(_) => handover::teach(),
        Command::Node(_) => handover::node(),
        Command::Run(_)
        | Command::Play(_)
        | Command::Home(_)
        | Command::Release(_)
        | Command::Stop(_)
        | Command::Resume(_)
        | Command::Doctor(_) => handover::operator(),
        Command::Mark(arguments) => mark::run(&arguments),
        Command::Runs(arguments) => runs::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
        Command::Plan(arguments) => plan::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Audit(arguments) => audit::run(&arguments),
        Command::Bank(arguments) => bank::run(&arguments),
        Command::Baton(arguments) => baton::run(&arguments),
        Command::Serve(arguments) => serve::run(&arguments),
        Command::Label(arguments) => label::run(&arguments),
        Command::Corpus(command) => command.run(),
        Command::Pack(command) => command.run(),
        Command::Detector(command) => command.run(),
    };
    terminal::exit_code(outcome)
}
