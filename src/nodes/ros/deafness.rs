//! Ending a process that has gone deaf, so that the launch file respawns it.
//!
//! A kill can leave Fast DDS's shared memory so that a process receives nothing. `shared_memory.rs` mends the one way
//! that is known, and this is for any other. A deaf node still sends its heartbeats, so no other node can tell.

use std::{
    collections::HashSet,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU32, Ordering},
    },
};

use anyhow::Result;

/// `EX_TEMPFAIL`, on which the launch files respawn a node.
pub const DEAF: i32 = 75;
/// They are counted, and not timed, as a process that was suspended has had no chance to hear.
const SILENT_BEATS: u32 = 6;
/// One silent process may only have been killed, as DDS goes on listing it for 20 s.
const SILENT_PEERS: usize = 2;
/// In Fast DDS, these first bytes of a publisher's id name its host, and these its process.
const HOST_BYTES: usize = 4;
const PROCESS_BYTES: usize = 12;

/// The upper half of the instance of each node in this process.
static PROCESS: LazyLock<u64> = LazyLock::new(|| fastrand::u32(..).into());

/// Tells a node from its respawned self.
pub fn new_instance() -> u64 {
    *PROCESS << 32 | u64::from(fastrand::u32(..))
}

/// The heartbeats that a node has sent since it last heard another process's. Its clones are the same count.
#[derive(Clone, Default)]
pub struct Silence(Arc<AtomicU32>);

impl Silence {
    pub fn hear(&self, instance: u64) {
        if instance >> 32 != *PROCESS {
            self.0.store(0, Ordering::Relaxed);
        }
    }

    pub fn beat(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether the silence has lasted, though other processes of this host publish on the heartbeats' topic.
    /// Other hosts are silent in any partition, and share no memory.
    pub fn poll_deafness(&self, node: &r2r::Node, topic: &str) -> Result<bool> {
        let beats = self.0.load(Ordering::Relaxed);
        // One beat of its own comes between any two of a peer's.
        if beats <= 1 {
            return Ok(false);
        }
        let (name, publishers) = (node.name()?, node.get_publishers_info_by_topic(topic, false)?);
        let own = publishers.iter().find(|it| it.node_name == name).map(|it| &it.endpoint_gid[..HOST_BYTES]);
        let local = publishers.iter().map(|it| &it.endpoint_gid).filter(|id| Some(&id[..HOST_BYTES]) == own);
        let processes: HashSet<&[u8]> = local.map(|id| &id[..PROCESS_BYTES]).collect();
        if processes.len() <= SILENT_PEERS {
            // Peers that start later get their whole time.
            self.0.store(0, Ordering::Relaxed);
        }
        Ok(beats >= SILENT_BEATS && processes.len() > SILENT_PEERS)
    }
}
