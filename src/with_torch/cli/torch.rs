//! The command, with libtorch.

use std::process::ExitCode;

fn main() -> ExitCode {
    gamma::run(gamma_learned::BACK_ENDS)
}
