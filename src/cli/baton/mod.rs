//! `gamma baton`.

mod explore;
mod live;
mod lockstep;
mod place;
mod run;
mod simulated;
mod simulator;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use gamma_baton_store::{BatonStore, Export};
use gamma_storage::files::{self, MEGABYTE};

use crate::terminal::print;

#[derive(Args)]
pub struct Arguments {
    /// The memory [default: ~/.ros/gamma/baton.sqlite]
    #[arg(long, global = true, default_value = "", hide_default_value = true)]
    file: String,
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Learn the skills and boundaries that an instruction needs. The exit code is 1 if a budget is spent
    Explore(explore::Explore),
    /// Run one episode through Baton
    Run(run::Run),
    /// Show the memory as sentences
    Show {
        /// Also draw its graph, to a new file
        #[arg(long, value_name = "FILE")]
        svg: Option<PathBuf>,
    },
    /// Print the memory as YAML
    Export,
    /// Add an export, or skills written by hand, to the memory
    Import {
        #[arg(value_name = "YAML")]
        path: PathBuf,
        /// Take one that was made for another robot
        #[arg(long)]
        force: bool,
    },
}

impl Arguments {
    pub fn may_need_torch(&self) -> bool {
        match &self.verb {
            Verb::Explore(explore::Explore { place, .. }) | Verb::Run(run::Run { place, .. }) => place.may_need_torch(),
            _ => false,
        }
    }
}

pub fn run(Arguments { file, verb }: &Arguments) -> Result<ExitCode> {
    let path = gamma_catalog::data_path(file, "baton.sqlite")?;
    match verb {
        Verb::Explore(explore) => return explore.run(&path),
        Verb::Run(run) => return run.run(&path, !file.is_empty()),
        Verb::Show { svg } => {
            let memory = BatonStore::open_to_read(&path)?.memory()?;
            svg.iter()
                .try_for_each(|svg| files::create_file(svg, gamma_baton::draw(&memory)?.trim_start().as_bytes()))?;
            print(memory)?;
        }
        Verb::Export => {
            let store = BatonStore::open_to_read(&path)?;
            let export = Export { robot: store.robot()?, attempts: store.memory()?.attempts };
            print(export.to_yaml()?)?;
        }
        Verb::Import { path: from, force } => import(from, &path, *force)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn import(from: &Path, into: &Path, is_forced: bool) -> Result<()> {
    let Export { robot, mut attempts } = Export::parse(&files::read_text(from, 64 * MEGABYTE)?)?;
    ensure!(!attempts.is_empty(), "{} holds no attempt", from.display());
    let mut store = BatonStore::open(into)?;
    robot.iter().try_for_each(|robot| check_robot(&store, robot, is_forced))?;
    let (known, count) = (store.memory()?.attempts, attempts.len());
    attempts.iter_mut().filter(|it| it.stage.is_empty()).for_each(|it| it.stage = "written by hand".into());
    attempts.retain(|attempt| !known.contains(attempt));
    store.append(robot.as_deref(), &attempts)?;
    Ok(print(format_args!("{} of its {count} attempts were new, and have been added.\n", attempts.len()))?)
}

fn check_robot(store: &BatonStore, robot: &str, is_forced: bool) -> Result<()> {
    if is_forced { Ok(()) } else { store.ensure_it_is_for(robot).context("name another --file, or add --force") }
}
