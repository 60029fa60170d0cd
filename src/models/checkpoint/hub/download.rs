//! Fetching one file's content, going on from what an earlier try or an earlier start has left.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::Path,
    thread,
};

use anyhow::{Result, bail};
use ureq::Response;

use super::{
    REPORTED_BYTES,
    cache::Commit,
    checksum::Checksum,
    http::{Client, Failure, Method, PAUSES},
};

const BUFFER_BYTES: usize = 1 << 16;
/// A wrong checksum may be the fault of an old partial file, so there is a second round from the first byte.
const ROUNDS: usize = 2;
const PARTIAL_CONTENT: u16 = 206;

pub struct Download<'a> {
    pub client: &'a Client,
    pub commit: &'a Commit,
    pub file: &'a str,
    pub size: u64,
    pub checksum: &'a Checksum,
    /// Where the content goes.
    pub path: &'a Path,
}

impl Download<'_> {
    /// Once it has succeeded, `path` has the right size and checksum, and is on the disk.
    pub fn run(&self) -> Result<()> {
        for _ in 0..ROUNDS {
            let mut partial = File::options().create(true).append(true).open(self.path).map_err(self.unwritable())?;
            self.fill(&mut partial)?;
            if self.length() == self.size && self.checksum.matches(self.path)? {
                return Ok(partial.sync_all().map_err(self.unwritable())?);
            }
            fs::remove_file(self.path)?;
        }
        bail!("what came does not match the size and checksum that the hub gives; check HF_ENDPOINT and any proxy")
    }

    /// A try that gets further than any before it earns the pauses anew, so a poor link still gets there.
    fn fill(&self, partial: &mut File) -> Result<()> {
        let mut pauses = PAUSES.into_iter();
        let mut furthest = self.length();
        while self.length() < self.size {
            let failure = match self.append(partial) {
                Ok(()) => break,
                Err(passing @ (Failure::Unreachable(_) | Failure::Interrupted(_) | Failure::Busy(_))) => passing,
                Err(lasting) => bail!(lasting),
            };
            if self.length() > furthest {
                furthest = self.length();
                pauses = PAUSES.into_iter();
            }
            let Some(pause) = pauses.next() else { bail!("{failure}. Start again, and it goes on from there") };
            log::warn!("downloading {}: {failure}. Trying again", self.file);
            thread::sleep(pause);
        }
        Ok(())
    }

    /// One request. It starts at the hub each time, as a CDN's address expires.
    fn append(&self, partial: &mut File) -> Result<(), Failure> {
        let mut done = self.length();
        let response = self.client.request(Method::Get(done), self.commit.as_str(), self.file, |_| false)?;
        if response.status() != PARTIAL_CONTENT {
            // A server may ignore the range, and send the whole file.
            partial.set_len(0).map_err(self.unwritable())?;
            done = 0;
        } else if first_byte(&response) != Some(done) {
            partial.set_len(0).map_err(self.unwritable())?;
            return Err(Failure::Interrupted("the hub sent another part than it was asked for".into()));
        }
        let mut body = response.into_reader().take(self.size - done);
        let mut buffer = vec![0; BUFFER_BYTES];
        while done < self.size {
            let count = match body.read(&mut buffer) {
                Ok(0) => return Err(self.interruption(ErrorKind::UnexpectedEof, done)),
                Ok(count) => count,
                Err(error) => return Err(self.interruption(error.kind(), done)),
            };
            partial.write_all(&buffer[..count]).map_err(self.unwritable())?;
            self.report(done, done + count as u64);
            done += count as u64;
        }
        Ok(())
    }

    fn length(&self) -> u64 {
        fs::metadata(self.path).map_or(0, |metadata| metadata.len())
    }

    /// A line for each tenth. A bar would not show under `ros2 launch`, where there is no terminal.
    fn report(&self, before: u64, after: u64) {
        let tenths = |done: u64| 10 * done / self.size;
        if self.size >= REPORTED_BYTES && tenths(after) > tenths(before) {
            log::info!("downloading {}: {}0% of {} MB", self.file, tenths(after), self.size / 1_000_000);
        }
    }

    fn interruption(&self, cause: ErrorKind, done: u64) -> Failure {
        let what = match cause {
            ErrorKind::TimedOut | ErrorKind::WouldBlock => {
                format!("it stalled for {:?} (HF_HUB_DOWNLOAD_TIMEOUT)", self.client.download_timeout())
            }
            _ => "the connection broke".into(),
        };
        Failure::Interrupted(format!("{what} at byte {done} of {}", self.size))
    }

    fn unwritable(&self) -> impl Fn(io::Error) -> Failure {
        |error| Failure::Unusable(format!("cannot write {}: {error}", self.path.display()))
    }
}

/// From a header such as `Content-Range: bytes 100-199/200`.
fn first_byte(response: &Response) -> Option<u64> {
    let (first, _) = response.header("Content-Range")?.strip_prefix("bytes ")?.split_once('-')?;
    first.parse().ok()
}
