//! `gamma demo`.

use std::process::ExitCode;

fn main() -> ExitCode {
    gamma_nodes::exit_code(gamma_nodes::demo::run())
}
