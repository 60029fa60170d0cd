//! The nodes, with libtorch.

use std::process::ExitCode;

fn main() -> ExitCode {
    gamma_nodes::exit_code(gamma_nodes::run(gamma_learned::BACK_ENDS))
}
