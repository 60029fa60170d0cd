//! A pack's folder, and what teaching keeps in it.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use gamma_storage::files::{self, MEGABYTE};
use gamma_tasks::pack::{MAX_FILE_BYTES, Pack};
use rustix::fs::{FlockOperation, flock};
use serde::{Deserialize, Serialize};

use crate::{marks_file::MarksFile, recording::Recording};

pub const PACK_FILE: &str = "pack.yaml";
const FORMAT_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    version: u32,
    pub recordings: Vec<Recording>,
    pub written: Written,
}

/// What teaching has written into `pack.yaml`, and so takes out again when its mark goes. The rest is the user's own.
#[derive(Default, Serialize, Deserialize)]
pub struct Written {
    pub classes: BTreeSet<String>,
    /// The classes that it has given a count.
    pub counts: BTreeSet<String>,
    /// The hands that it has called a person's.
    #[serde(default)]
    pub persons: BTreeSet<String>,
    pub work_area: bool,
}

pub struct Folder {
    pub path: PathBuf,
    /// Held from the first write on.
    lock: Option<File>,
}

impl Folder {
    /// Writes nothing.
    pub fn open(path: &Path) -> Result<Self> {
        let mut folder = Self { path: path.into(), lock: None };
        if path.symlink_metadata().is_err() {
            return Ok(folder);
        }
        ensure!(path.is_dir(), "{} is a file, and no pack; name a new folder, or a pack's", path.display());
        if folder.lock_file().exists() || folder.index_file().exists() {
            folder.claim()?;
        } else if !path.join(PACK_FILE).exists() && !files::list(path)?.is_empty() {
            bail!("{} is no pack, as it has no {PACK_FILE}; name a new folder, or a pack's", path.display());
        }
        Ok(folder)
    }

    /// Makes the folder, and keeps any other `gamma teach` out of it.
    pub fn claim(&mut self) -> Result<()> {
        if self.lock.is_none() {
            let made = fs::create_dir_all(self.kept()).and_then(|()| File::create(self.lock_file()));
            let lock = made.with_context(|| format!("cannot write in {}", self.path.display()))?;
            flock(&lock, FlockOperation::NonBlockingLockExclusive)
                .with_context(|| format!("another `gamma teach` is at work on {}", self.path.display()))?;
            self.lock = Some(lock);
        }
        Ok(())
    }

    /// All that only teaching reads.
    pub fn kept(&self) -> PathBuf {
        self.path.join("teach")
    }

    fn lock_file(&self) -> PathBuf {
        self.kept().join(".lock")
    }

    pub fn marks_file(&self) -> PathBuf {
        self.kept().join("marks.json")
    }

    fn index_file(&self) -> PathBuf {
        self.kept().join("recordings.json")
    }

    /// The pack that is added to, if there is one yet.
    pub fn pack(&self) -> Result<Option<Pack>> {
        if !self.path.join(PACK_FILE).exists() {
            return Ok(None);
        }
        let pack = Pack::parse(&files::read_text(&self.path.join(PACK_FILE), MAX_FILE_BYTES as u64)?, |name| {
            files::read_text(&self.path.join(name), MAX_FILE_BYTES as u64).map_err(|error| format!("{error:#}"))
        });
        pack.map(Some).with_context(|| format!("{} is no pack that can be added to", self.path.display()))
    }

    pub fn index(&self) -> Result<Index> {
        let path = self.index_file();
        if !path.exists() {
            return Ok(Index { version: FORMAT_VERSION, ..Index::default() });
        }
        let unreadable = || format!("cannot read {}", path.display());
        let value: serde_json::Value =
            serde_json::from_slice(&files::read_bytes(&path, 64 * MEGABYTE)?).with_context(unreadable)?;
        let version = &value["version"];
        ensure!(
            *version == FORMAT_VERSION,
            "{} has format {version}, and this gamma reads {FORMAT_VERSION}",
            path.display()
        );
        let mut index = Index::deserialize(value).with_context(unreadable)?;
        for recording in &mut index.recordings {
            // The id becomes a path, in which old masks are removed.
            let is_whole = hex::decode(&recording.id).is_ok() && !recording.times.is_empty();
            ensure!(is_whole, "{} is damaged at {}", path.display(), recording.name);
            recording.folder = self.kept().join(&recording.id);
        }
        Ok(index)
    }

    pub fn save_index(&self, index: &Index) -> Result<()> {
        files::replace_file(&self.index_file(), &serde_json::to_vec(index)?)
    }

    pub fn marks(&self) -> Result<MarksFile> {
        if self.marks_file().exists() { read_marks(&self.marks_file()) } else { Ok(MarksFile::default()) }
    }

    pub fn save_marks(&self, marks: &MarksFile) -> Result<()> {
        files::replace_file(&self.marks_file(), marks.to_json()?.as_bytes())
    }
}

pub fn read_marks(path: &Path) -> Result<MarksFile> {
    MarksFile::parse(&files::read_text(path, MEGABYTE)?).with_context(|| format!("cannot read {}", path.display()))
}
