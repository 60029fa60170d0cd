//! `gamma pack`.

mod trace;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::Result;
use clap::{Args, Subcommand};
use gamma_memory::{pack::Task, plan, tick::Memory};
use gamma_pipeline::{
    catalog,
    terminal::{print, say},
};
use gamma_storage::{bag::Bag, files};
use trace::Trace;

use crate::replay::Reading;

/// The bundled prompts name nothing of their own scene.
macro_rules! prompt {
    ($name:literal) => {
        (concat!("prompts/", $name), include_str!(concat!("../../../config/packs/robomme/prompts/", $name)))
    };
}

const STARTER: [(&str, &str); 6] = [
    ("pack.yaml", include_str!("starter/pack.yaml")),
    ("plans/repeat.rhai", include_str!("starter/repeat.rhai")),
    prompt!("writer_system.jinja"),
    prompt!("writer_user.jinja"),
    prompt!("reasoner_system.jinja"),
    prompt!("reasoner_user.jinja"),
];

#[derive(Subcommand)]
pub enum Command {
    /// Start a pack from a small one that works
    New {
        /// A new folder
        folder: PathBuf,
    },
    /// Check a pack and, given a bag, show where each sentence's evidence fired and why it did not
    Check(Box<Check>),
}

#[derive(Args)]
pub struct Check {
    /// A bundled pack's name, or a pack's folder
    pack: String,
    /// A bag of the task being done. The exit code is 1 unless it completes the plan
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
        }
    }
}

fn new(folder: &Path) -> Result<ExitCode> {
    files::create_folder(folder)?;
    STARTER.iter().try_for_each(|(name, text)| files::create_file(&folder.join(name), text.as_bytes()))?;
    say(format_args!(
        "Edit {}, then try it with `gamma pack check`. docs/packs.md leads the way.",
        folder.join("pack.yaml").display()
    ));
    Ok(ExitCode::SUCCESS)
}

impl Check {
    fn run(&self) -> Result<ExitCode> {
        let folder = catalog::pack(&self.pack)?;
        let (pack, spec) = (&folder.pack, folder.pack.spec());
        plan::rehearse(pack)?;
        self.reading.detector(&folder)?;
        say(format_args!(
            "The pack is well formed: {} classes, {} sentences, {} tasks.",
            spec.classes.len(),
            spec.sentences.len(),
            spec.tasks.len()
        ));
        let Some(instruction) = &self.instruction else { return Ok(ExitCode::SUCCESS) };
        match pack.task(instruction)? {
            Task::Listed { index, .. } => say(format_args!("The instruction asks for task {}.", index + 1)),
            Task::Spelled(steps) => {
                say(format_args!("The instruction spells out {} of the pack's sentences.", steps.len()))
            }
        }
        let Some(bag) = &self.bag else { return Ok(ExitCode::SUCCESS) };

        let (mut memory, mut trace) = (Memory::new(Arc::clone(pack)), Trace::new(pack));
        self.reading.replay(&folder, instruction, false)?.0.run(&Bag::open(bag)?, |window, _| {
            trace.add(&window, &memory.tick(&window)?);
            Ok(())
        })?;
        print(&trace)?;
        Ok(if trace.is_completed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
