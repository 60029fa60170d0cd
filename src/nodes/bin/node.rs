//! The nodes, without libtorch.

use std::process::ExitCode;

fn main() -> ExitCode {
    gamma_nodes::exit_code(
        gamma_nodes::hand_over_to_torch().and_then(|()| gamma_nodes::run(gamma_back_ends::WITHOUT_TORCH)),
    )
}
