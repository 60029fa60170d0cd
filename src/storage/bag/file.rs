//! What one file of a bag gives, whichever its kind.

use std::{borrow::Cow, collections::BTreeMap};

use anyhow::Result;
use gamma_world::stamp::Stamp;

use crate::{cdr::Message, stored};

/// An 8192x8192 RGBA image, and a little more.
pub const MAX_MESSAGE_BYTES: usize = 300 << 20;

#[derive(Debug, thiserror::Error)]
#[error("it is a ROS 1 bag; convert the .bag file with rosbags-convert")]
pub struct Ros1;

/// One message of a bag.
pub struct Record<'a> {
    pub topic: &'a str,
    pub log_time: Stamp,
    /// As it is stored. A message of gamma's own may be in an older format.
    pub data: Cow<'a, [u8]>,
    pub format: u32,
}

impl Record<'_> {
    pub fn message<M: Message>(&self) -> Result<M> {
        M::from_cdr(&self.migrated(M::TYPE)?)
    }

    /// Its bytes in today's format.
    pub fn migrated(&self, ros_type: &str) -> Result<Cow<'_, [u8]>> {
        stored::migrate(self.format, ros_type, &self.data)
    }
}

/// Each topic's type. Topics with no message are left out where the file says so.
pub type Topics = BTreeMap<String, String>;

/// Takes a message's topic, the time at which it was logged, and its bytes.
pub type Visit<'v> = &'v mut dyn FnMut(&str, Stamp, &[u8]) -> Result<()>;

/// Why reading stopped before a file's end. What came before it is good.
pub type Cut = Option<String>;

pub trait BagFile {
    fn topics(&mut self) -> Result<Topics>;

    /// The format of gamma's messages in it. `None` if the file does not tell. A newer one is refused.
    fn format(&mut self) -> Result<Option<u32>>;

    fn read(&mut self, topics: &[&str], visit: Visit) -> Result<Cut>;

    /// Front to back, with every checksum checked.
    fn read_checked(&mut self, topics: &[&str], visit: Visit) -> Result<Cut> {
        self.read(topics, visit)
    }
}
