//! Reading what people wrote, and never writing over anything of theirs.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use gamma_text::yaml::TextFile;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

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

/// What a folder holds, in the order of the names.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.with_context(|| format!("cannot list {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

/// Tells weights apart without reading gigabytes: the SHA-256 of 64 evenly spread pieces of each file, of 64 kB each.
/// A file of up to 4 MB is read whole, so `sha256sum` gives the same.
pub fn fingerprint(paths: &[PathBuf]) -> Result<String> {
    const PIECES: u64 = 64;
    const PIECE_BYTES: u64 = 64 << 10;
    let (mut digest, mut piece) = (Sha256::new(), vec![]);
    for path in paths {
        let mut file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let stride = (file.metadata()?.len() / PIECES).max(PIECE_BYTES);
        for start in (0..PIECES).map(|number| number * stride) {
            piece.clear();
            file.seek(SeekFrom::Start(start))?;
            (&file).take(PIECE_BYTES).read_to_end(&mut piece)?;
            digest.update(&piece);
        }
    }
    Ok(hex::encode(digest.finalize()))
}

/// Whether an error would pass if there were room on the disk.
pub fn is_disk_full(error: &anyhow::Error) -> bool {
    let of_sqlite = |it: &rusqlite::ffi::Error| {
        it.code == rusqlite::ErrorCode::DiskFull || it.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_SHMSIZE
    };
    error.downcast_ref().is_some_and(lacks_room)
        || error.downcast_ref().and_then(rusqlite::Error::sqlite_error).is_some_and(of_sqlite)
}

pub(crate) fn lacks_room(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

/// For refusing before long work. The writers below refuse again.
pub fn ensure_absent(path: &Path) -> Result<()> {
    ensure!(path.symlink_metadata().is_err(), "{} exists; name a new path, or remove it", path.display());
    Ok(())
}

/// For a folder that is of use while it grows, as a run's bag is. Any other is a [`Draft`].
pub fn create_folder(path: &Path) -> Result<()> {
    ensure_absent(path)?;
    let made = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::create_dir(path));
    made.with_context(|| format!("cannot create {}", path.display()))
}

pub fn create_file(path: &Path, bytes: &[u8]) -> Result<()> {
    create_with(path, |file| Ok(file.write_all(bytes)?))
}

/// For a file that is written piece by piece. It appears whole, or not at all.
pub fn create_with(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
    let draft = Draft::new(path)?;
    let create = || {
        let mut file = BufWriter::new(File::create_new(draft.path())?);
        write(&mut file)?;
        anyhow::Ok(file.flush()?)
    };
    create().with_context(|| format!("cannot create {}", path.display()))?;
    draft.keep()
}

/// A new file or folder, made in a hidden folder beside its place. Unless it is kept, nothing is left of it.
pub struct Draft {
    hidden: TempDir,
    place: PathBuf,
}

impl Draft {
    pub fn new(place: &Path) -> Result<Self> {
        ensure_absent(place)?;
        let parent = place.parent().unwrap_or(place);
        let hidden = fs::create_dir_all(parent).and_then(|()| TempDir::with_prefix_in(".unfinished-", parent));
        Ok(Self { hidden: hidden.with_context(|| format!("cannot create {}", place.display()))?, place: place.into() })
    }

    /// Where to make it. It has the name that it will keep.
    pub fn path(&self) -> PathBuf {
        self.hidden.path().join(self.place.file_name().unwrap_or_default())
    }

    pub fn keep(self) -> Result<()> {
        ensure_absent(&self.place)?;
        fs::rename(self.path(), &self.place).with_context(|| format!("cannot create {}", self.place.display()))
    }
}

/// For a file of gamma's own that changes. A reader, or a run that is cut off, finds the old or the new one whole.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut partial = path.as_os_str().to_owned();
    partial.push(".partial");
    let replace = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_data()?;
        fs::rename(&partial, path)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
