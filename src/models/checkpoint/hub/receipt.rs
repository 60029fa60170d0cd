//! A note that a cached file has matched its checksum, so that a start need not read a whole model again.

use std::{
    fs, io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

/// It holds the file's size and the time of its last change, and so lapses when anything writes to the file.
pub struct Receipt(pub PathBuf);

impl Receipt {
    pub fn covers(&self, file: &Path) -> bool {
        match (fs::read_to_string(&self.0), state_of(file)) {
            (Ok(noted), Ok(state)) => noted == state,
            _ => false,
        }
    }

    /// A cache that cannot be written to still serves.
    pub fn issue(&self, file: &Path) {
        if let Err(error) = self.write(file) {
            log::warn!("cannot write {} ({error}), so that file is checked again on every start", self.0.display());
        }
    }

    fn write(&self, file: &Path) -> io::Result<()> {
        if let Some(folder) = self.0.parent() {
            fs::create_dir_all(folder)?;
        }
        fs::write(&self.0, state_of(file)?)
    }
}

fn state_of(file: &Path) -> io::Result<String> {
    let metadata = fs::metadata(file)?;
    Ok(format!("{} bytes, changed at {}.{:09}\n", metadata.len(), metadata.mtime(), metadata.mtime_nsec()))
}
