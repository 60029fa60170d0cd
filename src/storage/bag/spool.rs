//! A file that a full disk does not break: what does not fit waits in memory, in order.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::files::lacks_room;

/// Over a minute of any run.
const MAX_WAITING_BYTES: usize = 256 << 20;

/// Its clones are the same file.
#[derive(Clone)]
pub struct Spool(Arc<Mutex<(File, Vec<u8>)>>);

impl Spool {
    pub fn create(path: &Path) -> io::Result<Self> {
        Ok(Self(Arc::new(Mutex::new((File::create_new(path)?, vec![])))))
    }

    /// Fails while the disk is full, and can be tried again.
    pub fn drain(&self) -> io::Result<()> {
        let (file, waiting) = &mut *self.lock();
        while !waiting.is_empty() {
            let written = file.write(waiting)?;
            waiting.drain(..written);
        }
        Ok(())
    }

    pub fn sync(&self) -> io::Result<()> {
        self.drain().and_then(|()| self.lock().0.sync_all())
    }

    fn lock(&self) -> MutexGuard<'_, (File, Vec<u8>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (_, waiting) = &mut *self.lock();
        if waiting.len() > MAX_WAITING_BYTES {
            return Err(io::Error::other("the disk has been full for too long"));
        }
        waiting.write(bytes)
    }

    /// The MCAP writer would not survive an error.
    fn flush(&mut self) -> io::Result<()> {
        self.drain().or_else(|error| if lacks_room(&error) { Ok(()) } else { Err(error) })
    }
}
