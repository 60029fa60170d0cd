//! rosbag2 files: MCAP or SQLite, plain or compressed, split or single, whole or cut. A video is a bag of one camera.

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
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use gamma_memory::stamp::Stamp;
use tempfile::NamedTempFile;
pub use writer::BagWriter;

use crate::{cdr::Message, files, messages::Image, video::Video};

/// Of the topics and messages in a bag of gamma's. An MCAP metadata record holds it.
const FORMAT_VERSION: u32 = 2;
const FORMAT_RECORD: &str = "gamma_ros";
const FORMAT_KEY: &str = "format_version";

/// An 8192x8192 RGBA image, and a little more.
const MAX_MESSAGE_BYTES: usize = 300 << 20;
const VIDEO_TOPIC: &str = "/video";
const ZSTD_MAGIC: &[u8] = &[0x28, 0xB5, 0x2F, 0xFD];

pub struct Record<'a> {
    pub topic: &'a str,
    pub log_time: Stamp,
    pub data: Cow<'a, [u8]>,
}

/// Each topic's type. Topics with no message are left out where the file says so.
type Topics = BTreeMap<String, String>;
type Visit<'v> = &'v mut dyn FnMut(Record) -> Result<()>;

/// Why reading stopped before a file's end. What came before it is good.
type Cut = Option<String>;

trait BagFile {
    fn topics(&mut self) -> Result<Topics>;
    fn read(&mut self, topics: &[&str], visit: Visit) -> Result<Cut>;

    /// Front to back, with every checksum checked.
    fn read_checked(&mut self, topics: &[&str], visit: Visit) -> Result<Cut> {
        self.read(topics, visit)
    }
}

pub struct Bag {
    files: Vec<PathBuf>,
    topics: Topics,
    video: Option<Video>,
}

impl Bag {
    /// `path` is a bag's folder or one of its files. `metadata.yaml` is not needed, as a power loss leaves none.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_at_speed(path, 1.0)
    }

    /// `speed` says how many times faster than real time a video plays.
    pub fn open_at_speed(path: &Path, speed: f64) -> Result<Self> {
        if Video::is_named_like_one(path) {
            let topics = Topics::from([(VIDEO_TOPIC.into(), Image::TYPE.into())]);
            return Ok(Self { files: vec![path.into()], topics, video: Some(Video::open(path, speed)?) });
        }
        let kind = fs::metadata(path).with_context(|| format!("cannot open the bag {}", path.display()))?;
        ensure!(speed == 1.0, "--speed is for a video; {} is a bag, whose stamps say the time", path.display());
        let files = match path.parent() {
            _ if kind.is_dir() => files_in(path)?,
            Some(folder) if path.ends_with(metadata::FILE_NAME) => files_in(&folder.join("."))?,
            _ => vec![path.into()],
        };
        let mut topics = Topics::new();
        for file in &files {
            topics.extend(
                with_file(file, |file| file.topics()).with_context(|| format!("cannot read {}", file.display()))?,
            );
        }
        Ok(Self { files, topics, video: None })
    }

    /// The same for a copy, and after a mark has added a file.
    pub fn fingerprint(&self) -> Result<String> {
        files::fingerprint(self.files.get(..1).unwrap_or_default())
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
                visit(Record { topic: VIDEO_TOPIC, log_time: picture.header.stamp, data: picture.to_cdr().into() })
            });
        }
        for path in &self.files {
            if let Some(why) = with_file(path, |file| file.read(topics, &mut |record| visit(inflated(record)?)))? {
                log::warn!(
                    "{} is cut short ({why}). It was read up to the cut; what came after is lost",
                    path.display()
                );
            }
        }
        Ok(())
    }

    /// Streams them as they were written, with every checksum checked, up to the first cut or damage. Says what that is.
    pub fn read_checked(&self, topics: &[&str], mut visit: impl FnMut(Record) -> Result<()>) -> Result<Option<String>> {
        for path in &self.files {
            let cut = with_file(path, |file| file.read_checked(topics, &mut |record| visit(inflated(record)?)))?;
            if let Some(why) = cut {
                return Ok(Some(format!("{} is cut short or damaged ({why})", path.display())));
            }
        }
        Ok(None)
    }

    /// The bags in a folder of bags. Empty if it is a bag itself.
    pub fn all_in(folder: &Path) -> Result<Vec<PathBuf>> {
        if !folder.is_dir() || files_in(folder).is_ok() {
            return Ok(vec![]);
        }
        Ok(files::list(folder)?.into_iter().filter(|path| files_in(path).is_ok()).collect())
    }
}

fn inflated(record: Record) -> Result<Record> {
    if !record.data.starts_with(ZSTD_MAGIC) {
        return Ok(record);
    }
    let mut data = vec![];
    let read = zstd::Decoder::new(&record.data[..])?.take(MAX_MESSAGE_BYTES as u64).read_to_end(&mut data);
    read.with_context(|| format!("a compressed message on {} is damaged", record.topic))?;
    Ok(Record { data: data.into(), ..record })
}

/// In the order of their numbers, so that `_10` comes after `_9`.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut numbered = BTreeMap::new();
    for path in files::list(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let plain = name.strip_suffix(".zstd").unwrap_or(&name);
        let Some(stem) =
            plain.strip_suffix(".mcap").or(plain.strip_suffix(".db3")).filter(|stem| !stem.starts_with('.'))
        else {
            continue;
        };
        let (bag, number) =
            stem.rsplit_once('_').and_then(|(bag, number)| Some((bag, number.parse().ok()?))).unwrap_or((stem, 0_u64));
        // Playing a compressed bag leaves an inflated copy beside each file.
        if plain == name || !path.with_extension("").exists() {
            numbered.insert((bag.to_owned(), number), path.clone());
        }
    }
    match numbered.keys().next().zip(numbered.keys().next_back()) {
        None => bail!("{} holds no .mcap or .db3 file; name a rosbag2 folder or file", folder.display()),
        Some(((first, _), (last, _))) => {
            ensure!(first == last, "{} holds several bags, such as {first} and {last}; name one file", folder.display())
        }
    }
    Ok(numbered.into_values().collect())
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
        bail!("it is a ROS 1 bag; convert it with rosbags-convert")
    } else {
        bail!(
            "it is neither an MCAP nor an SQLite file, and no video; name a rosbag2 folder or file, \
             or a video that ends in .mp4, .m4v, .mov, .mkv, .webm or .gif"
        )
    }
}
