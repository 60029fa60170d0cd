//! Completing a command line for the shell, with the bundled packs' names wherever a pack is meant.

use std::ffi::OsStr;

use clap::{Arg, Command};
use clap_complete::{ArgValueCompleter, CompleteEnv, CompletionCandidate, PathCompleter, engine::ValueCompleter};

/// The shell sets this to its own name, and runs `gamma -- WORDS...`.
pub const VARIABLE: &str = "GAMMA_COMPLETE";

/// If the shell asks, prints the candidates and exits. `gamma` gives the commands that this program reads.
pub fn answer(gamma: impl Fn() -> Command) {
    CompleteEnv::with_factory(|| with_packs(gamma())).var(VARIABLE).complete();
}

/// The same, for a program that reads one command of `gamma`'s.
pub fn answer_for(name: &'static str, command: fn() -> Command) {
    answer(|| Command::new("gamma").subcommand(command().name(name)));
}

fn with_packs(command: Command) -> Command {
    let complete = |arg: Arg| if arg.get_id() == "pack" { arg.add(ArgValueCompleter::new(packs)) } else { arg };
    command.mut_args(complete).mut_subcommands(with_packs)
}

fn packs(typed: &OsStr) -> Vec<CompletionCandidate> {
    let mut names = crate::bundled_packs().unwrap_or_default();
    names.retain(|name| name.as_bytes().starts_with(typed.as_encoded_bytes()));
    names.into_iter().map(CompletionCandidate::new).chain(PathCompleter::dir().complete(typed)).collect()
}
