//! The flags of an ablation: parts of the harness off, and a writer that lies.

use std::sync::Arc;

use clap::{Args, ValueEnum};
use gamma_catalog::PackFolder;
use gamma_harness::{switches::Switches, tick::Memory};
use gamma_storage::setup::{Setting, Setup};

use crate::liar::Liar;

#[derive(Args, Default)]
#[command(next_help_heading = "Ablations")]
pub struct Ablation {
    /// Switch these parts of the harness off, and the others on
    #[arg(long, value_delimiter = ',')]
    without: Vec<Switch>,
    /// Make this many of every 100 claims of the writer's plausible lies
    #[arg(long, value_name = "PER_CENT", value_parser = clap::value_parser!(u8).range(1..=90))]
    lies: Option<u8>,
    /// Of the lies
    #[arg(long, default_value_t = 0, requires = "lies")]
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    Admit,
    Defer,
    Correct,
    Reject,
    Raise,
    Ask,
    /// For a what-if on a run that had some off
    Nothing,
}

impl Ablation {
    pub fn is_asked(&self) -> bool {
        !self.without.is_empty() || self.lies()
    }

    pub fn lies(&self) -> bool {
        self.lies.is_some()
    }

    pub fn as_typed(&self) -> Vec<String> {
        let name = |switch: &Switch| Some(switch.to_possible_value()?.get_name().to_owned());
        let without: Vec<String> = self.without.iter().filter_map(name).collect();
        let without = (!without.is_empty()).then(|| format!("--without {}", without.join(",")));
        without.into_iter().chain(self.lies.map(|lies| format!("--lies {lies} --seed {}", self.seed))).collect()
    }

    /// `setups` gets the harness's, and what this changes of the writer's.
    pub fn applied_to(&self, mut memory: Memory, pack: &PackFolder, setups: &mut Vec<Setup>) -> Memory {
        let on = |switch| !self.without.contains(&switch);
        if !self.without.is_empty() {
            memory.switches = Switches {
                admit: on(Switch::Admit),
                defer: on(Switch::Defer),
                correct: on(Switch::Correct),
                reject: on(Switch::Reject),
                raise: on(Switch::Raise),
                ask: on(Switch::Ask),
            };
        }
        if let Some(lies) = self.lies {
            memory.writer =
                Box::new(Liar::new(Arc::clone(&pack.pack), memory.writer, f64::from(lies) / 100.0, self.seed));
            for writer in setups.iter_mut().filter(|setup| setup.node == "writer") {
                writer.parameters.extend([Setting::new("lies", lies), Setting::new("seed", self.seed)]);
            }
        }
        let mut parameters = Setting::of_switches(memory.switches);
        parameters.push(Setting::new("pack", std::path::absolute(&pack.folder).unwrap_or_default().display()));
        setups.push(Setup::new("harness", parameters).of_harness(&pack.pack));
        memory
    }

    /// For a client that wants the best guess in a doubt.
    pub fn never_asking(&self) -> Self {
        Self { without: [&self.without[..], &[Switch::Ask]].concat(), ..*self }
    }
}
