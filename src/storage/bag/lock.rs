//! A bag has one writer at a time, which locks its folder. The kernel ends the lock with the process.

use std::{fs::File, path::Path, thread, time::Duration};

use anyhow::{Result, bail};
use rustix::{
    fs::{FlockOperation, flock},
    io::Errno,
};

/// A look at the lock, or the writing of a mark, is over well within these.
const TRIES: u32 = 100;
const PAUSE: Duration = Duration::from_millis(20);

pub struct FolderLock {
    _folder: File,
}

impl FolderLock {
    pub fn take(folder: &Path) -> Result<Self> {
        let file = File::open(folder)?;
        for _ in 0..TRIES {
            // Some network file systems cannot lock a folder, which must not keep a run from being recorded.
            if flock(&file, FlockOperation::NonBlockingLockExclusive) != Err(Errno::WOULDBLOCK) {
                return Ok(Self { _folder: file });
            }
            thread::sleep(PAUSE);
        }
        bail!("{} is being recorded; wait for its episode to end", folder.display())
    }

    pub fn is_held(folder: &Path) -> bool {
        File::open(folder)
            .is_ok_and(|file| flock(file, FlockOperation::NonBlockingLockShared) == Err(Errno::WOULDBLOCK))
    }
}
