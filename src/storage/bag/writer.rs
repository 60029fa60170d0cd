//! Writing a run as a rosbag2 folder of MCAP files: one, and one more each time that it is reopened.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use gamma_world::stamp::Stamp;
use mcap::{
    records::{MessageHeader, Metadata},
    write::NoSeek,
};

use super::{
    file::BagFile,
    folder::{METADATA_FILE, by_their_names},
    format::{LABEL_KEY, LABEL_RECORD},
    lock::FolderLock,
    mcap_file::{MSG_ENCODING, McapFile},
    metadata,
    spool::Spool,
};
use crate::{cdr::Message, definitions, files, stored::FORMAT, topics::Topic};

/// Nothing reaches the disk but by [`Self::flush`] and [`Self::finish`]. While it is full, both can be tried again.
pub struct BagWriter {
    folder: PathBuf,
    part: Part,
    _lock: FolderLock,
}

impl BagWriter {
    pub fn create(folder: &Path) -> Result<Self> {
        files::create_folder(folder)?;
        Self::add_part(folder, FolderLock::take(folder)?)
    }

    /// Goes on with a bag, or makes it. A file that its writer did not finish is mended first.
    pub fn reopen(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let lock = FolderLock::take(folder)?;
        for path in by_their_names(folder).unwrap_or_default() {
            mend(&path).with_context(|| format!("cannot go on with {}", path.display()))?;
        }
        Self::add_part(folder, lock)
    }

    /// Refuses a bag that gamma did not write, which may be in a form that [`Self::reopen`] would spoil.
    pub fn ensure_gammas(folder: &Path) -> Result<()> {
        let name = folder.display();
        ensure!(folder.is_dir(), "{name} is a loose file, and gamma adds only to a bag's folder; put its parts in one");
        let files = by_their_names(folder).ok();
        let files =
            files.with_context(|| format!("{name} holds another bag's files beside its own; move those out"))?;
        let is_gammas = files.iter().all(|path| path.extension().is_some_and(|it| it == "mcap"))
            && files.first().is_some_and(|first| McapFile::open(first).is_ok_and(|file| file.is_gammas()));
        ensure!(is_gammas, "{name} is no folder that gamma has recorded, so gamma adds nothing to it");
        Ok(())
    }

    /// Whether any process has a writer of this bag open.
    pub fn is_at_work(folder: &Path) -> bool {
        FolderLock::is_held(folder)
    }

    /// Whether there is a bag that was never finished.
    pub fn is_unfinished(folder: &Path) -> bool {
        folder.is_dir() && !folder.join(METADATA_FILE).exists()
    }

    fn add_part(folder: &Path, lock: FolderLock) -> Result<Self> {
        // A bag that has been renamed keeps its files' names.
        let earlier = by_their_names(folder).unwrap_or_default();
        let first = earlier.first().and_then(|path| path.file_stem()?.to_str()?.strip_suffix("_0"));
        let name = first.map_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy(), Into::into);
        let path = folder.join(format!("{name}_{}.mcap", earlier.len()));
        let part = Part::create(&path, FORMAT).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self { folder: folder.into(), part, _lock: lock })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn write<M: Message>(&mut self, topic: &Topic<M>, stamp: Stamp, message: &M) -> Result<()> {
        let definition = || definitions::with_dependencies(M::TYPE);
        // MCAP has no time before 0.
        let time = stamp.0.try_into().unwrap_or(0);
        let written = self.part.write(&topic.in_bag(), M::TYPE, definition, time, &message.to_cdr());
        self.in_context(written)
    }

    /// What is written so far can now be read, even if this process dies. A reader gets all of a flush or none of it.
    pub fn flush(&mut self) -> Result<()> {
        let flushed = self.part.flush();
        self.in_context(flushed)
    }

    pub fn finish(&mut self) -> Result<()> {
        let finished = self.part.finish().and_then(|()| metadata::write(&self.folder));
        self.in_context(finished)
    }

    fn in_context(&self, outcome: Result<()>) -> Result<()> {
        outcome.with_context(|| format!("cannot write to {}", self.folder.display()))
    }
}

struct Part {
    mcap: mcap::Writer<NoSeek<Spool>>,
    spool: Spool,
    /// Each topic's channel, and how many messages it has had.
    channels: BTreeMap<String, (u16, u32)>,
}

impl Part {
    fn create(path: &Path, format: u32) -> Result<Self> {
        let spool = Spool::create(path)?;
        let options = mcap::WriteOptions::new().profile("ros2").compression_threads(0);
        let mut mcap = options.chunk_size(None).disable_seeking(true).create(NoSeek::new(spool.clone()))?;
        let metadata = BTreeMap::from([(LABEL_KEY.into(), format.to_string())]);
        mcap.write_metadata(&Metadata { name: LABEL_RECORD.into(), metadata })?;
        Ok(Self { mcap, spool, channels: BTreeMap::new() })
    }

    /// `definition` is asked for with a topic's first message.
    fn write(
        &mut self,
        topic: &str,
        ros_type: &str,
        definition: impl FnOnce() -> Result<String>,
        time: u64,
        data: &[u8],
    ) -> Result<()> {
        if !self.channels.contains_key(topic) {
            let schema = self.mcap.add_schema(ros_type, MSG_ENCODING, definition()?.as_bytes())?;
            let metadata = BTreeMap::from([("offered_qos_profiles".into(), String::new())]);
            self.channels.insert(topic.into(), (self.mcap.add_channel(schema, topic, "cdr", &metadata)?, 0));
        }
        let (channel_id, count) = self.channels.get_mut(topic).context("the channel was just added")?;
        let header = MessageHeader { channel_id: *channel_id, sequence: *count, log_time: time, publish_time: time };
        *count += 1;
        Ok(self.mcap.write_to_known_channel(&header, data)?)
    }

    fn flush(&mut self) -> Result<()> {
        self.mcap.flush()?;
        Ok(self.spool.drain()?)
    }

    fn finish(&mut self) -> Result<()> {
        self.mcap.finish()?;
        Ok(self.spool.sync()?)
    }
}

/// Gives a file with no index one, as other readers refuse it without. The original stays beside it, as `.cut`.
///
/// The messages are copied as they are, so the new file has the old one's format and definitions.
fn mend(path: &Path) -> Result<()> {
    /// Of messages, in one chunk.
    const CHUNK_BYTES: usize = 4 << 20;
    let mut cut = McapFile::open(path)?;
    if cut.is_indexed() {
        return Ok(());
    }
    let draft = path.with_extension("mending");
    let original = path.with_extension("cut");
    let _ = fs::remove_file(&draft);
    let mut whole = Part::create(&draft, cut.format()?.unwrap_or(FORMAT))?;
    let mut unflushed = 0;
    cut.scan(|topic, schema, header, data| {
        unflushed += data.len();
        if unflushed > CHUNK_BYTES {
            unflushed = data.len();
            whole.flush()?;
        }
        whole.write(topic, &schema.ros_type, || Ok(schema.definition.clone()), header.log_time, data)
    })?;
    whole.finish()?;
    if !original.exists() {
        fs::copy(path, original)?;
    }
    fs::rename(draft, path)?;
    if whole.channels.is_empty() {
        fs::remove_file(path)?;
    }
    Ok(())
}
