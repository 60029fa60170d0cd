//! Closing the shared-memory ports of killed processes, so that a respawned node hears its peers.
//!
//! Fast DDS gives a process the lowest free port, which for a respawned node is the killed one's, and makes that port's
//! memory anew. The peers go on writing to the old memory until their watchdog finds its reader stuck. It looks only
//! at a reader that waits or processes a message. One that was killed between the two passes for ever, and whoever has
//! its port's number then hears nothing. See <https://github.com/eProsima/Fast-DDS/issues/5053>.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read},
    os::{
        fd::AsRawFd,
        unix::fs::{FileExt, MetadataExt},
    },
    path::{Path, PathBuf},
};

/// A port's memory is this and its number. Its reader locks a file of that name with `_el`.
const PORT: &str = "/dev/shm/fastrtps_port";
/// Names the layout of a port's header, which Humble's and Jazzy's Fast DDS share. Any other is left alone.
const LAYOUT: &[u8] = b"port_node_abi5";
/// The header's 32-bit words, from the port's number on.
const NUMBER: usize = 0;
const HEALTH_TIMEOUT: usize = 2;
const WAIT_TIMEOUT: usize = 3;
const FLAGS: usize = 6;
const IS_OK: u32 = 1;

/// Does for each port that is still written to, and whose reader is dead, what the watchdog should have done: marks it
/// as not ok. Its writers then open the port of that number anew. With another middleware there are no such ports.
pub fn close_dead_ports() {
    let mut seen = HashSet::new();
    for (descriptor, number) in open_ports() {
        // It may be another user's, or have just been closed.
        let Ok(port) = File::options().read(true).write(true).open(descriptor) else { continue };
        let Ok(metadata) = port.metadata() else { continue };
        let is_replaced = metadata.nlink() == 0;
        if seen.insert(metadata.ino()) && (is_replaced || has_dead_reader(number)) {
            mark_as_not_ok(&port, number).unwrap_or_else(|error| log::warn!("cannot close {PORT}{number}: {error}"));
        }
    }
}

/// Each process's descriptors of ports, with their numbers. Memory that has been replaced has no other name.
fn open_ports() -> impl Iterator<Item = (PathBuf, u32)> {
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let descriptors = list(Path::new("/proc")).flat_map(move |process| list(&process.join("fd")));
    descriptors.filter_map(|descriptor| {
        let target = fs::read_link(&descriptor).ok()?;
        let number = target.to_str()?.strip_prefix(PORT)?.trim_end_matches(" (deleted)").parse().ok()?;
        Some((descriptor, number))
    })
}

/// As Fast DDS tells it: the reader's lock file is there, and is not locked.
#[expect(unsafe_code)]
fn has_dead_reader(number: u32) -> bool {
    let Ok(lock) = File::open(format!("{PORT}{number}_el")) else { return false };
    // SAFETY: it takes no pointer, and the descriptor is open.
    unsafe { libc::flock(lock.as_raw_fd(), libc::LOCK_SH | libc::LOCK_NB) == 0 }
}

fn mark_as_not_ok(mut port: &File, number: u32) -> io::Result<()> {
    let mut bytes = vec![];
    port.read_to_end(&mut bytes)?;
    if !bytes.windows(LAYOUT.len()).any(|name| name == LAYOUT) {
        return Ok(());
    }
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
    let is_header =
        |it: &[u32]| it[NUMBER] == number && it[HEALTH_TIMEOUT] > 0 && it[WAIT_TIMEOUT] == it[HEALTH_TIMEOUT] / 3;
    let Some(header) = words.windows(FLAGS + 1).position(is_header) else { return Ok(()) };
    let flags = words[header + FLAGS] & !IS_OK;
    port.write_all_at(&flags.to_ne_bytes(), ((header + FLAGS) * size_of::<u32>()) as u64)
}
