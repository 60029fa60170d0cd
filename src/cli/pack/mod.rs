//! `gamma pack`.

mod list;
mod recorded;
mod trace;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::Result;
use clap::{Args, Subcommand};
use gamma_harness::tick::Memory;
use gamma_storage::files;
use gamma_tasks::{
    instruction::{numbered, read_back},
    plan,
};
use gamma_text::terminal::{print, say};
use trace::Trace;

use crate::replay::Reading;

const STARTER: (&str, &str) = ("pack.yaml", include_str!("starter.yaml"));

#[derive(Subcommand)]
pub enum Command {
    /// Start a pack from a small one that works
    New {
        /// A new folder
        folder: PathBuf,
    },
    /// Check a pack and, given a bag, show where each sentence's evidence fired and why it did not
    Check(Box<Check>),
    /// List the bundled packs, and those in a folder
    List(list::Arguments),
    /// Name the pack that a run was recorded with. A bag that gamma did not record has none
    Of {
        /// The run's bag
        bag: PathBuf,
    },
}

#[derive(Args)]
pub struct Check {
    /// A bundled pack's name, or a pack's folder
    pack: String,
    /// A bag or a video of the task being done. The exit code is 1 unless it completes the plan, with no more things than a class's count
    #[arg(requires = "instruction")]
    bag: Option<PathBuf>,
    /// What the robot was told to do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instruction: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::New { folder } => new(&folder),
            Self::Check(check) => check.run(),
            Self::List(arguments) => list::run(&arguments),
            Self::Of { bag } => recorded::run(&bag),
        }
    }
}

fn new(folder: &Path) -> Result<ExitCode> {
    let draft = files::Draft::new(folder)?;
    for (name, text) in [STARTER].into_iter().chain(gamma_tasks::prompt::DEFAULT_FILES) {
        files::create_file(&draft.path().join(name), text.as_bytes())?;
    }
    draft.keep()?;
    say(format_args!(
        "Edit {}, then try it with `gamma pack check`. docs/packs.md leads the way.",
        folder.join("pack.yaml").display()
    ));
    Ok(ExitCode::SUCCESS)
}

impl Check {
    fn run(&self) -> Result<ExitCode> {
        let folder = gamma_catalog::pack(&self.pack)?;
        let (pack, spec) = (&folder.pack, folder.pack.spec());
        plan::rehearse(pack)?;
        self.reading.detector(&folder)?;
        say(format_args!(
            "The pack is well formed: {} classes, {} sentences, {} tasks.",
            spec.classes.len(),
            spec.own_sentences().count(),
            spec.tasks.len()
        ));
        let Some(instruction) = &self.instruction else { return Ok(ExitCode::SUCCESS) };
        if let Some(index) = pack.task(instruction)?.listed() {
            say(format_args!("The instruction asks for task {}.", index + 1));
        }
        print(numbered(&read_back(Some(pack), instruction)?))?;
        let Some(bag) = &self.bag else { return Ok(ExitCode::SUCCESS) };

        let (mut memory, mut trace) = (Memory::new(Arc::clone(pack)), Trace::new(pack));
        self.reading.replay(&folder, instruction, false)?.0.run(&self.reading.speed.open(bag)?, |window, _| {
            trace.add(&window, &memory.tick(&window)?);
            Ok(())
        })?;
        print(&trace)?;
        Ok(if trace.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
