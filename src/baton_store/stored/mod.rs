//! What is stored, in types of its own. The logic's types can change without touching a memory or an export.
//!
//! Each format is one file, which is never edited once it is released. A format 2 would be `v2.rs`, with the types that
//! it changes, a `From` for each of format 1's, and the SQL that brings a file up to date. This file would name it in
//! [`current`], in [`MIGRATIONS`] and in the two readers. The rest of the crate sees only the newest format.

mod conversions;
pub mod v1;

use anyhow::{Result, bail};
pub use conversions::Stored;
use gamma_text::yaml::{FileError, TextFile};
pub use v1 as current;

/// The SQL that takes a file from the format of its index to the next. An empty file has format 0.
pub const MIGRATIONS: &[&str] = &[v1::TABLES];

/// The format that this gamma writes.
pub const FORMAT: u32 = MIGRATIONS.len() as u32;

/// A lesson's JSON from a file of `format`, in the newest format.
pub fn read_lesson(format: u32, json: &str) -> Result<current::Lesson> {
    match format {
        1 => Ok(serde_json::from_str::<v1::Lesson>(json)?),
        _ => bail!(unknown(format)),
    }
}

/// An export of `format`, in the newest format.
pub fn read_export(format: u32, file: &TextFile) -> Result<current::Export, FileError> {
    match format {
        1 => file.parse::<v1::Export>(),
        _ => Err(file.error_at(&["format"], unknown(format))),
    }
}

fn unknown(format: u32) -> String {
    format!("this gamma reads format {FORMAT}, not {format}")
}
