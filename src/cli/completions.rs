//! `gamma completions`.

use std::{io, process::ExitCode};

use anyhow::{Context, Result};
use clap::Args;
use clap_complete::env::Shells;
use gamma_catalog::completion::VARIABLE;

#[derive(Args)]
#[command(after_help = "For bash, add this line to ~/.bashrc: source <(gamma completions bash)")]
pub struct Arguments {
    #[arg(value_parser = ["bash", "zsh", "fish"])]
    shell: String,
}

pub fn run(Arguments { shell }: &Arguments) -> Result<ExitCode> {
    let shells = Shells::builtins();
    let completer = shells.completer(shell).with_context(|| format!("{shell} has no completion"))?;
    completer.write_registration(VARIABLE, "gamma", "gamma", "gamma", &mut io::stdout())?;
    Ok(ExitCode::SUCCESS)
}
