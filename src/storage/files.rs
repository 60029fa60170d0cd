//! Reading what people wrote, and never writing over anything.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use gamma_memory::yaml::TextFile;

pub const MEGABYTE: u64 = 1 << 20;

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![];
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= limit, "{} is larger than the limit of {} MB", path.display(), limit / MEGABYTE);
    Ok(bytes)
}

pub fn read_text(path: &Path, limit: u64) -> Result<TextFile> {
    let bytes = read_bytes(path, limit)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "{} is not UTF-8 text; save it as UTF-8", path.display());
    Ok(TextFile { name: path.display().to_string(), text: text.into_owned() })
}

/// For refusing before long work. The writers below refuse again, without a race.
pub fn ensure_absent(path: &Path) -> Result<()> {
    ensure!(path.symlink_metadata().is_err(), "{} exists; name a new path, or remove it", path.display());
    Ok(())
}

pub fn create_folder(path: &Path) -> Result<()> {
    create(path, |path| fs::create_dir(path))
}

pub fn create_file(path: &Path, bytes: &[u8]) -> Result<()> {
    create(path, |path| File::create_new(path)?.write_all(bytes))
}

fn create(path: &Path, make: impl Fn(&Path) -> io::Result<()>) -> Result<()> {
    ensure_absent(path)?;
    let made = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| make(path));
    made.with_context(|| format!("cannot create {}", path.display()))
}
