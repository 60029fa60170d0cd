//! `gamma run`, `home`, `stop`, `resume` and `doctor`.

use std::process::ExitCode;

fn main() -> ExitCode {
    gamma_nodes::exit_code(gamma_nodes::operator::run())
}
