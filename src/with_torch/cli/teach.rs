//! `gamma teach`, which always needs libtorch.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use gamma_text::terminal;

fn main() -> ExitCode {
    gamma_catalog::completion::answer_for("teach", gamma_teach::Options::command);
    let options = gamma_teach::Options::parse();
    gamma::start_logging("");
    terminal::exit_code(gamma_teach::run(&options))
}
