//! One model's part of the cache, laid out as Python's `huggingface_hub` has it.
//!
//! ```text
//! .locks/models--OWNER--MODEL/CHECKSUM.lock   held with flock while that blob is written
//! models--OWNER--MODEL/
//!     refs/main                               the commit in use
//!     blobs/CHECKSUM                          a file's content
//!     snapshots/COMMIT/FILE                   a link to its blob
//!     .no_exist/COMMIT/FILE                   the commit has no such file
//!     .gamma_checked/CHECKSUM                 ours alone: the blob's receipt
//! ```

use std::{
    fmt,
    fs::{self, File},
    io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process,
};

use anyhow::{Context, Result};
use rustix::fs::{FlockOperation, flock};

use super::{
    BRANCH, REPORTED_BYTES,
    checksum::{Checksum, SHA1_DIGITS, is_hex},
    receipt::Receipt,
};

#[derive(Clone, PartialEq)]
pub struct Commit(String);

impl Commit {
    pub fn parse(text: &str) -> Option<Self> {
        is_hex(text, SHA1_DIGITS).then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What the cache knows of a file.
pub enum Entry {
    Sound(PathBuf),
    /// It does not match its checksum.
    Damaged(PathBuf),
    NotOnHub,
    Unknown,
}

pub struct Cache {
    folder: PathBuf,
    locks: PathBuf,
}

impl Cache {
    pub fn new(root: &Path, model: &str) -> Self {
        let name = format!("models--{}", model.replace('/', "--"));
        Self { folder: root.join(&name), locks: root.join(".locks").join(name) }
    }

    pub fn reference(&self) -> PathBuf {
        self.folder.join("refs").join(BRANCH)
    }

    pub fn pinned_commit(&self) -> Option<Commit> {
        Commit::parse(fs::read_to_string(self.reference()).ok()?.trim())
    }

    pub fn pin(&self, commit: &Commit) -> Result<()> {
        // Python takes a reference with no snapshot for a broken cache.
        create_folder(&self.snapshot(commit))?;
        create_folder(&self.folder.join("refs"))?;
        let (draft, reference) = (self.folder.join(format!("{BRANCH}.{}.tmp", process::id())), self.reference());
        let written = fs::write(&draft, commit.as_str()).and_then(|()| fs::rename(&draft, &reference));
        written.with_context(|| format!("cannot write {}", reference.display()))
    }

    pub fn entry(&self, commit: &Commit, file: &str) -> Result<Entry> {
        let path = self.snapshot(commit).join(file);
        if !path.is_file() {
            let is_absent = self.absences(commit).join(file).exists();
            return Ok(if is_absent { Entry::NotOnHub } else { Entry::Unknown });
        }
        // A cache that was copied without its links no longer says what a file's checksum is.
        let Some(checksum) = linked_checksum(&path) else { return Ok(Entry::Sound(path)) };
        let blob = Blob { path, ..self.blob(&checksum) };
        Ok(if blob.is_sound(file)? { Entry::Sound(blob.path) } else { Entry::Damaged(blob.path) })
    }

    /// It only spares a request, so a failure is no error.
    pub fn note_absence(&self, commit: &Commit, file: &str) {
        let folder = self.absences(commit);
        let _ = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(file), ""));
    }

    pub fn blob(&self, checksum: &Checksum) -> Blob {
        let name = checksum.to_string();
        Blob {
            path: self.folder.join("blobs").join(&name),
            receipt: Receipt(self.folder.join(".gamma_checked").join(name)),
            checksum: checksum.clone(),
        }
    }

    /// Waits for the right to write a blob, which lasts until the result is dropped.
    pub fn lock(&self, blob: &Blob, file: &str) -> Result<File> {
        create_folder(&self.folder.join("blobs"))?;
        create_folder(&self.locks)?;
        let path = self.locks.join(format!("{}.lock", blob.checksum));
        let lock = || -> io::Result<File> {
            let lock = File::create(&path)?;
            if flock(&lock, FlockOperation::NonBlockingLockExclusive).is_err() {
                log::info!("waiting for another program, which is downloading {file}");
                rustix::io::retry_on_intr(|| flock(&lock, FlockOperation::LockExclusive))?;
            }
            Ok(lock)
        };
        lock().with_context(|| format!("cannot lock {}", path.display()))
    }

    /// Gives a blob its name in a commit. The caller holds the blob's lock.
    pub fn link(&self, commit: &Commit, file: &str, blob: &Blob) -> Result<PathBuf> {
        create_folder(&self.snapshot(commit))?;
        let (path, target) =
            (self.snapshot(commit).join(file), PathBuf::from(format!("../../blobs/{}", blob.checksum)));
        if fs::read_link(&path).is_ok_and(|linked| linked == target) {
            return Ok(path);
        }
        // If something is there and stays, `symlink` says so.
        let _ = fs::remove_file(&path);
        symlink(target, &path).with_context(|| format!("cannot make the link {}", path.display()))?;
        Ok(path)
    }

    fn snapshot(&self, commit: &Commit) -> PathBuf {
        self.folder.join("snapshots").join(commit.as_str())
    }

    fn absences(&self, commit: &Commit) -> PathBuf {
        self.folder.join(".no_exist").join(commit.as_str())
    }
}

/// The place of one file's content.
pub struct Blob {
    path: PathBuf,
    checksum: Checksum,
    receipt: Receipt,
}

impl Blob {
    /// Whether it is there, and matches its checksum. `file` is its name for the log.
    pub fn is_sound(&self, file: &str) -> Result<bool> {
        let Ok(metadata) = fs::metadata(&self.path) else { return Ok(false) };
        if self.receipt.covers(&self.path) {
            return Ok(true);
        }
        if metadata.len() >= REPORTED_BYTES {
            log::info!("checking the cached {file}");
        }
        let is_sound =
            self.checksum.matches(&self.path).with_context(|| format!("cannot read {}", self.path.display()))?;
        if is_sound {
            self.receipt.issue(&self.path);
        }
        Ok(is_sound)
    }

    /// Where a download grows. Python never resumes a file of this name, and knows it for an unfinished one.
    pub fn partial(&self) -> PathBuf {
        self.path.with_extension("gamma.incomplete")
    }

    /// Takes a file that has matched the checksum. A reader sees the old content or the new, and never a part.
    pub fn replace_with(&self, checked: &Path) -> Result<()> {
        fs::rename(checked, &self.path).with_context(|| format!("cannot write {}", self.path.display()))?;
        self.receipt.issue(&self.path);
        Ok(())
    }
}

fn linked_checksum(link: &Path) -> Option<Checksum> {
    Checksum::from_etag(fs::read_link(link).ok()?.file_name()?.to_str()?)
}

fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path)
        .with_context(|| format!("cannot create {}; set HF_HOME to a folder that you may write to", path.display()))
}
