//! The flag that switches parts of the harness off.

use clap::{Args, ValueEnum};
use gamma_memory::harness::Switches;

#[derive(Args)]
pub struct Ablation {
    /// Switch parts of the harness off, for an ablation
    #[arg(long, value_delimiter = ',')]
    without: Vec<Switch>,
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
    pub fn switches(&self) -> Switches {
        let on = |switch| !self.without.contains(&switch);
        Switches {
            admit: on(Switch::Admit),
            defer: on(Switch::Defer),
            correct: on(Switch::Correct),
            reject: on(Switch::Reject),
            raise: on(Switch::Raise),
            ask: on(Switch::Ask),
        }
    }
}
