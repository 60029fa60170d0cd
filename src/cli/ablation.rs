//! The flags of an ablation: parts of the harness off, and a writer that lies.

use std::sync::Arc;

use clap::{Args, ValueEnum};
use gamma_memory::{harness::Switches, pack::Pack, tick::Memory};

use crate::liar::Liar;

#[derive(Args)]
#[command(next_help_heading = "Ablations")]
pub struct Ablation {
    /// Switch parts of the harness off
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
}

impl Ablation {
    pub fn applied_to(&self, mut memory: Memory, pack: &Arc<Pack>) -> Memory {
        let on = |switch| !self.without.contains(&switch);
        memory.switches = Switches {
            admit: on(Switch::Admit),
            defer: on(Switch::Defer),
            correct: on(Switch::Correct),
            reject: on(Switch::Reject),
            raise: on(Switch::Raise),
            ask: on(Switch::Ask),
        };
        if let Some(lies) = self.lies {
            memory.writer = Box::new(Liar::new(Arc::clone(pack), memory.writer, f64::from(lies) / 100.0, self.seed));
        }
        memory
    }
}
