//! The command, without libtorch, which takes half a second to load.

use std::process::ExitCode;

fn main() -> ExitCode {
    gamma::run(gamma_back_ends::WITHOUT_TORCH)
}
