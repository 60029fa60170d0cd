//! A note in the folder of bags, for as long as the recorder's last episode has no bag, as it has had no frame.
//!
//! Without it, the newest bag would pass for the last episode once the graph is down, and get that episode's mark.

use std::{fs, io::ErrorKind, path::Path};

use anyhow::{Context, Result};

use crate::files;

const NOTE: &str = ".episode_without_bag";
const MAX_NOTE_BYTES: u64 = 1000;

pub fn note(folder: &Path, episode: &str) -> Result<()> {
    files::replace_file(&folder.join(NOTE), episode.as_bytes())
}

pub fn clear(folder: &Path) -> Result<()> {
    let note = folder.join(NOTE);
    match fs::remove_file(&note) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", note.display())),
    }
}

/// The id of the episode that is noted.
pub fn episode(folder: &Path) -> Result<Option<String>> {
    let note = folder.join(NOTE);
    note.exists().then(|| Ok(files::read_text(&note, MAX_NOTE_BYTES)?.text)).transpose()
}
