//! `gamma teach`, which always needs libtorch.

use std::process::ExitCode;

use clap::Parser;
use gamma_text::terminal;

fn main() -> ExitCode {
    let options = gamma_teach::Options::parse();
    gamma::start_logging("");
    terminal::exit_code(gamma_teach::run(&options))
}
