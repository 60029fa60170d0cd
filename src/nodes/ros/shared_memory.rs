//! Closing the shared-memory ports of killed processes, so that a respawned node hears its peers.
//!
//! Fast DDS gives a process the lowest free port, which for a respawned node is the killed one's, and makes that port's
//! memory anew. The peers go on writing to the old memory until their watchdog finds its reader stuck. It looks only
//! at a reader that waits or processes a message. One that was killed between the two passes for ever, and whoever has
//! its port's number then hears nothing. See <https://github.com/eProsima/Fast-DDS/issues/5053>.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    fs::{self, File},
    io::{self, Read},
    os::{
        fd::AsRawFd,
        unix::fs::{FileExt, MetadataExt},
    },
    time::Duration,
};

const FOLDER: &str = "/dev/shm";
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
/// A process that is opening a port makes its lock file, and locks it only a moment later. So a younger one is left
/// alone. If its reader has died that soon, `PortWatch` closes the port.
const SETTLED: Duration = Duration::from_secs(1);

/// Closes each port whose reader is dead. To be called before this process takes one of them.
///
/// With another middleware there are none.
pub fn close_dead_ports() {
    for entry in fs::read_dir(FOLDER).into_iter().flatten().flatten() {
        let Some(number) = entry.path().to_str().and_then(number_of) else { continue };
        // It is opened first, so that it is not a successor's.
        if let Some(port) = open(number)
            && File::open(format!("{PORT}{number}_el")).is_ok_and(|lock| is_abandoned(&lock))
        {
            close(&port, number);
        }
    }
}

/// The ports that this process writes to, by their numbers. Another program may replace a dead one before any node has
/// started. Its memory then has no name, and can be reached only through a file that is open already.
#[derive(Default)]
pub struct PortWatch(BTreeMap<u32, File>);

impl PortWatch {
    pub fn close_replaced_ports(&mut self) {
        let maps = fs::read("/proc/self/maps").unwrap_or_default();
        let mapped: BTreeSet<u32> = String::from_utf8_lossy(&maps).split_whitespace().filter_map(number_of).collect();
        self.0.retain(|number, port| {
            let is_replaced = port.metadata().is_ok_and(|metadata| metadata.nlink() == 0);
            if is_replaced {
                close(port, *number);
            }
            !is_replaced && mapped.contains(number)
        });
        for number in mapped {
            if let Entry::Vacant(entry) = self.0.entry(number)
                && let Some(port) = open(number)
            {
                entry.insert(port);
            }
        }
    }
}

fn number_of(path: &str) -> Option<u32> {
    path.strip_prefix(PORT)?.parse().ok()
}

/// `None` if it is another user's, or has just gone.
fn open(number: u32) -> Option<File> {
    File::options().read(true).write(true).open(format!("{PORT}{number}")).ok()
}

/// Does what the watchdog should have done. The port's writers then open the one of that number anew.
fn close(port: &File, number: u32) {
    mark_as_not_ok(port, number).unwrap_or_else(|error| log::warn!("cannot close {PORT}{number}: {error}"));
}

/// Whether this lock file's reader is dead, as Fast DDS tells it: the file is there, and is not locked.
#[expect(unsafe_code)]
fn is_abandoned(lock: &File) -> bool {
    let made = lock.metadata().and_then(|metadata| metadata.modified());
    if made.is_ok_and(|made| made.elapsed().unwrap_or_default() < SETTLED) {
        return false;
    }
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
