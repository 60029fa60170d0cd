//! Printing what a record says.

use std::{
    fmt::Display,
    io::{self, Write},
};

/// A control character in an instruction or a model's answer would be a command to the terminal.
pub fn print(text: impl Display) -> io::Result<()> {
    let shown = text.to_string().replace(|it: char| it.is_control() && it != '\n', "\u{fffd}");
    io::stdout().write_all(shown.as_bytes())
}
