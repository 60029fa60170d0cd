//! Printing for a person. `println!` would pass control characters on, and panics once its reader has gone.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

/// A control character in an instruction or a model's answer would be a command to the terminal.
pub fn printable(text: impl Display) -> String {
    text.to_string().replace(|it: char| it.is_control() && it != '\n', "\u{fffd}")
}

/// Standard output. Once its reader has gone, as `head` does, it takes all and keeps nothing: the command finishes its
/// work, and has the exit code that it would have had.
pub struct Output;

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_unread(io::stdout().write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_unread(io::stdout().flush(), ())
    }
}

fn unless_unread<T>(written: io::Result<T>, otherwise: T) -> io::Result<T> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(otherwise),
        written => written,
    }
}

/// For a command's result.
pub fn print(text: impl Display) -> io::Result<()> {
    Output.write_all(printable(text).as_bytes())
}

/// A line about work that must go on, read or not, such as an episode that moves an arm.
pub fn say(line: impl Display) {
    let _ = print(format_args!("{line}\n"));
}

/// The same, on standard error.
pub fn remark(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// The code with which `gamma-operator mark` tells `gamma mark` that no graph is up.
pub const NO_GRAPH: u8 = 3;

/// An error is a refusal: one message, and the code 2.
pub fn exit_code(outcome: anyhow::Result<ExitCode>) -> ExitCode {
    match outcome {
        Ok(code) => code,
        // A command whose output is all its work writes to `io::stdout`, and stops once its reader has seen enough.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => ExitCode::SUCCESS,
        Err(error) => {
            remark(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}
