//! rosbag2 files: MCAP or SQLite, plain or compressed, split or single, whole or cut. A video is a bag of one camera.

mod file;
mod folder;
mod format;
mod lock;
mod mcap_file;
mod metadata;
mod spool;
mod sqlite_file;
mod writer;

use std::{
    borrow::Cow,
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use file::{BagFile, MAX_MESSAGE_BYTES, Topics};
pub use file::{Record, Ros1};
pub use folder::own_files;
use folder::{METADATA_FILE, bags_in, files_in, holds_a_bag, with_later_parts};
pub use format::NewerFormat;
use tempfile::NamedTempFile;
pub use writer::BagWriter;

use crate::{cdr::Message, files, messages::Image, stored::FORMAT, video::Video};

const VIDEO_TOPIC: &str = "/video";
const ZSTD_MAGIC: &[u8] = &[0x28, 0xB5, 0x2F, 0xFD];

pub struct Bag {
    /// Each with its format. A later gamma may have added a file, as for a mark.
    files: Vec<(PathBuf, u32)>,
    topics: Topics,
    video: Option<Video>,
}

impl Bag {
    /// `path` is a bag's folder or one of its files, of which a record's first brings the others. `metadata.yaml` is not needed, as a power loss leaves none.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_at_speed(path, 1.0)
    }

    /// `speed` says how many times faster than real time a video plays.
    pub fn open_at_speed(path: &Path, speed: f64) -> Result<Self> {
        if Video::is_named_like_one(path) {
            let topics = Topics::from([(VIDEO_TOPIC.into(), Image::TYPE.into())]);
            return Ok(Self { files: vec![(path.into(), FORMAT)], topics, video: Some(Video::open(path, speed)?) });
        }
        let kind = fs::metadata(path).with_context(|| format!("cannot open the bag {}", path.display()))?;
        ensure!(speed == 1.0, "--speed is for a video; {} is a bag, whose stamps say the time", path.display());
        let paths = match path.parent() {
            _ if kind.is_dir() => files_in(path)?,
            Some(folder) if path.ends_with(METADATA_FILE) => files_in(&folder.join("."))?,
            _ => with_later_parts(path),
        };
        let mut bag = Self { files: vec![], topics: Topics::new(), video: None };
        // A file that does not tell its format goes on in that of the file before.
        let mut format = FORMAT;
        for path in paths {
            let read = with_file(&path, |file| Ok((file.topics()?, file.format()?)));
            let (topics, told) = read.with_context(|| format!("cannot read {}", path.display()))?;
            format = told.unwrap_or(format);
            bag.topics.extend(topics);
            bag.files.push((path, format));
        }
        Ok(bag)
    }

    /// The same for a copy, and after a mark has added a file.
    pub fn fingerprint(&self) -> Result<String> {
        files::fingerprint(self.files.first().map(|(path, _)| path.clone()).as_slice())
    }

    pub fn topics(&self) -> &BTreeMap<String, String> {
        &self.topics
    }

    pub fn topics_of<M: Message>(&self) -> Vec<&str> {
        self.topics.iter().filter(|(_, ros_type)| *ros_type == M::TYPE).map(|(topic, _)| topic.as_str()).collect()
    }

    /// Streams these topics' messages, in the order in which they were logged.
    pub fn read(&self, topics: &[&str], mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
        if let Some(video) = &self.video {
            if !topics.contains(&VIDEO_TOPIC) {
                return Ok(());
            }
            return video.read(None, |picture| {
                let data = picture.to_cdr().into();
                visit(Record { topic: VIDEO_TOPIC, log_time: picture.header.stamp, data, format: FORMAT })
            });
        }
        for cut in self.read_past_cuts(topics, visit)? {
            log::warn!("{cut}. It was read up to the cut; what came after is lost");
        }
        Ok(())
    }

    /// The same for a bag that is no video. It gives each file that is cut short, in place of a warning.
    pub fn read_past_cuts(&self, topics: &[&str], mut visit: impl FnMut(Record) -> Result<()>) -> Result<Vec<String>> {
        let mut cuts = vec![];
        for &(ref path, format) in &self.files {
            let mut visit = |topic: &str, log_time, data: &[u8]| {
                visit(Record { topic, log_time, data: inflated(topic, data)?, format })
            };
            if let Some(why) = with_file(path, |file| file.read(topics, &mut visit))? {
                cuts.push(format!("{} is cut short ({why})", path.display()));
            }
        }
        Ok(cuts)
    }

    /// A look at the start of a bag's topics, for as long as `visit` goes on. It passes over faults, which a read finds.
    pub fn skim(&self, topics: &[&str], mut visit: impl FnMut(Record) -> ControlFlow<()>) {
        for &(ref path, format) in &self.files {
            let mut visit = |topic: &str, log_time, data: &[u8]| {
                ensure!(
                    visit(Record { topic, log_time, data: inflated(topic, data)?, format }).is_continue(),
                    "enough"
                );
                Ok(())
            };
            if with_file(path, |file| file.read(topics, &mut visit)).is_err() {
                return;
            }
        }
    }

    /// Streams them as they were written, with every checksum checked, up to the first cut or damage. Says what that is.
    pub fn read_checked(&self, topics: &[&str], mut visit: impl FnMut(Record) -> Result<()>) -> Result<Option<String>> {
        for &(ref path, format) in &self.files {
            let mut visit = |topic: &str, log_time, data: &[u8]| {
                visit(Record { topic, log_time, data: inflated(topic, data)?, format })
            };
            if let Some(why) = with_file(path, |file| file.read_checked(topics, &mut visit))? {
                return Ok(Some(format!("{} is cut short or damaged ({why})", path.display())));
            }
        }
        Ok(None)
    }

    /// Whether `path` is a file, or a folder with a bag's files in it. They may be damaged.
    pub fn is_at(path: &Path) -> bool {
        path.is_file() || holds_a_bag(path)
    }

    /// The bags in a folder of bags. Empty if it is a bag itself.
    pub fn all_in(folder: &Path) -> Result<Vec<PathBuf>> {
        if folder.is_dir() { bags_in(folder) } else { Ok(vec![]) }
    }
}

/// rosbag2 can compress each message by itself.
fn inflated<'a>(topic: &str, stored: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    if !stored.starts_with(ZSTD_MAGIC) {
        return Ok(stored.into());
    }
    let mut data = vec![];
    let read = zstd::Decoder::new(stored)?.take(MAX_MESSAGE_BYTES as u64).read_to_end(&mut data);
    read.with_context(|| format!("a compressed message on {topic} is damaged"))?;
    Ok(data.into())
}

fn with_file<T>(path: &Path, work: impl FnOnce(&mut dyn BagFile) -> Result<T>) -> Result<T> {
    let mut magic = vec![];
    File::open(path)?.take(16).read_to_end(&mut magic)?;
    if magic.starts_with(ZSTD_MAGIC) {
        // Both formats need to seek.
        let mut inflated = NamedTempFile::new()?;
        match zstd::stream::copy_decode(File::open(path)?, &mut inflated) {
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
                Err(error).context("cannot inflate it to a temporary file")
            }
            _ => with_file(inflated.path(), work),
        }
    } else if magic.starts_with(b"SQLite format 3") {
        work(&mut sqlite_file::SqliteFile::open(path)?)
    } else if mcap::MAGIC.starts_with(&magic[..magic.len().min(mcap::MAGIC.len())]) {
        // That includes the empty file that a power loss leaves just after a split.
        work(&mut mcap_file::McapFile::open(path)?)
    } else if magic.starts_with(b"#ROSBAG") {
        bail!(Ros1)
    } else {
        bail!(
            "it is neither an MCAP nor an SQLite file, and no video; name a rosbag2 folder or file, \
             or a video that ends in .mp4, .m4v, .mov, .mkv, .webm or .gif"
        )
    }
}
