//! Reading one MCAP file as a stream: by its index where it has one, and front to back where it was cut.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use anyhow::{Result, bail, ensure};
use gamma_world::stamp::Stamp;
use mcap::{
    Summary,
    records::{self, MessageHeader},
    sans_io::{
        IndexedReadEvent, IndexedReader, IndexedReaderOptions, LinearReadEvent, LinearReader, LinearReaderOptions,
        SummaryReadEvent, SummaryReader, SummaryReaderOptions,
    },
};

use super::{
    file::{BagFile, Cut, MAX_MESSAGE_BYTES, Ros1, Topics, Visit},
    format::{self, LABEL_KEY, LABEL_RECORD},
};

/// The encoding of definitions that are `.msg` files.
pub const MSG_ENCODING: &str = "ros2msg";

/// That of the messages which `mcap convert` copies from a ROS 1 bag.
const ROS_1_ENCODING: &str = "ros1";

/// A channel's message type.
#[derive(Default)]
pub struct Schema {
    pub ros_type: String,
    /// Empty if it is in another encoding than [`MSG_ENCODING`].
    pub definition: String,
}

impl Schema {
    fn new(ros_type: &str, encoding: &str, data: &[u8]) -> Self {
        let definition = if encoding == MSG_ENCODING { String::from_utf8_lossy(data).into() } else { String::new() };
        Self { ros_type: ros_type.into(), definition }
    }
}

pub struct McapFile {
    file: BufReader<File>,
    index: Option<Summary>,
    /// The format that gamma has labelled it with.
    label: Option<u32>,
}

impl McapFile {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let label = read_label(&mut file)?;
        let summary = read_summary(&mut file).ok().flatten();
        Ok(Self { file, index: summary.filter(|it| !it.chunk_indexes.is_empty() && !it.channels.is_empty()), label })
    }

    pub fn is_gammas(&self) -> bool {
        self.label.is_some()
    }

    pub fn is_indexed(&self) -> bool {
        self.index.is_some()
    }

    pub fn into_index(self) -> Option<Summary> {
        self.index
    }

    /// `visit` gets each message's topic and type.
    pub fn scan(&mut self, mut visit: impl FnMut(&str, &Schema, &MessageHeader, &[u8]) -> Result<()>) -> Result<Cut> {
        self.file.rewind()?;
        let options = LinearReaderOptions::default()
            .with_record_length_limit(MAX_MESSAGE_BYTES)
            .with_prevalidate_chunk_crcs(true);
        let mut reader = LinearReader::new_with_options(options);
        let mut schemas = HashMap::new();
        let mut channels = HashMap::new();
        let no_schema = Schema::default();
        while let Some(event) = reader.next_event() {
            let record = match event {
                Ok(LinearReadEvent::ReadRequest(length)) => {
                    let read = self.file.read(reader.insert(length))?;
                    reader.notify_read(read);
                    continue;
                }
                Ok(LinearReadEvent::Record { opcode, data }) => mcap::parse_record(opcode, data),
                Err(error) => Err(error),
            };
            match record {
                Ok(records::Record::Schema { header, data }) => {
                    schemas.insert(header.id, Schema::new(&header.name, &header.encoding, &data));
                }
                Ok(records::Record::Channel(channel)) => {
                    ensure!(channel.message_encoding != ROS_1_ENCODING, Ros1);
                    channels.insert(channel.id, channel);
                }
                Ok(records::Record::Message { header, data }) => {
                    let Some(channel) = channels.get(&header.channel_id) else { continue };
                    visit(&channel.topic, schemas.get(&channel.schema_id).unwrap_or(&no_schema), &header, &data)?;
                }
                Ok(_) => {}
                Err(error) => return Ok(Some(error.to_string())),
            }
        }
        Ok(None)
    }
}

impl BagFile for McapFile {
    fn topics(&mut self) -> Result<Topics> {
        let mut topics = Topics::new();
        let Some(index) = &self.index else {
            self.scan(|topic, schema, _, _| {
                topics.entry(topic.into()).or_insert_with(|| schema.ros_type.clone());
                Ok(())
            })?;
            return Ok(topics);
        };
        ensure!(index.channels.values().all(|channel| channel.message_encoding != ROS_1_ENCODING), Ros1);
        let counts =
            index.stats.as_ref().map(|stats| &stats.channel_message_counts).filter(|counts| !counts.is_empty());
        let used =
            index.channels.values().filter(|channel| counts.is_none_or(|counts| counts.get(&channel.id) > Some(&0)));
        Ok(used.filter_map(|channel| Some((channel.topic.clone(), channel.schema.as_ref()?.name.clone()))).collect())
    }

    fn format(&mut self) -> Result<Option<u32>> {
        if self.label.is_some() {
            return Ok(self.label);
        }
        let mut definitions = HashMap::new();
        if let Some(index) = &self.index {
            for stored in index.schemas.values() {
                let schema = Schema::new(&stored.name, &stored.encoding, &stored.data);
                definitions.insert(schema.ros_type, schema.definition);
            }
        } else {
            self.scan(|_, schema, _, _| {
                if !definitions.contains_key(&schema.ros_type) {
                    definitions.insert(schema.ros_type.clone(), schema.definition.clone());
                }
                Ok(())
            })?;
        }
        format::of_definitions(&definitions)
    }

    fn read(&mut self, topics: &[&str], visit: Visit) -> Result<Cut> {
        let Some(index) = &self.index else { return self.read_checked(topics, visit) };
        let options = IndexedReaderOptions::new()
            .include_topics(topics.iter().copied())
            .with_record_length_limit(MAX_MESSAGE_BYTES);
        let mut reader = IndexedReader::new_with_options(index, options)?;
        let mut chunk = vec![];
        while let Some(event) = reader.next_event() {
            match event {
                Ok(IndexedReadEvent::ReadChunkRequest { offset, length }) => {
                    chunk.resize(length, 0);
                    self.file.seek(SeekFrom::Start(offset))?;
                    self.file.read_exact(&mut chunk)?;
                    if let Err(error) = reader.insert_chunk_record_data(offset, &chunk) {
                        bail!(damaged(&error));
                    }
                }
                Ok(IndexedReadEvent::Message { header, data }) => {
                    let topic = index.channels.get(&header.channel_id).map_or("", |channel| &channel.topic);
                    if topics.contains(&topic) {
                        visit(topic, log_time(&header), data)?;
                    }
                }
                Err(error) => bail!(damaged(&error)),
            }
        }
        Ok(None)
    }

    fn read_checked(&mut self, topics: &[&str], visit: Visit) -> Result<Cut> {
        self.scan(
            |topic, _, header, data| {
                if topics.contains(&topic) { visit(topic, log_time(header), data) } else { Ok(()) }
            },
        )
    }
}

/// A file with an index was finished, so what cannot be read is no cut at its end: more follows it.
fn damaged(error: &mcap::McapError) -> String {
    format!("the bag is damaged ({error}), and the rest of it is not read; `mcap recover` may save some")
}

fn log_time(header: &MessageHeader) -> Stamp {
    Stamp(header.log_time.try_into().unwrap_or(i64::MAX))
}

/// gamma writes its format right after the header.
fn read_label(file: &mut BufReader<File>) -> Result<Option<u32>> {
    const HEAD_BYTES: u64 = 1024;
    let mut head = vec![];
    file.take(HEAD_BYTES).read_to_end(&mut head)?;
    file.rewind()?;
    let records = head.get(mcap::MAGIC.len()..).map(mcap::read::LinearReader::sans_magic);
    for record in records.into_iter().flatten().map_while(Result::ok).take(2) {
        if let records::Record::Metadata(ours) = record
            && ours.name == LABEL_RECORD
            && let Some(label) = ours.metadata.get(LABEL_KEY)
        {
            return format::of_label(label).map(Some);
        }
    }
    Ok(None)
}

fn read_summary(file: &mut BufReader<File>) -> Result<Option<Summary>> {
    let size = file.get_ref().metadata()?.len();
    let options = SummaryReaderOptions::default().with_file_size(size).with_record_length_limit(MAX_MESSAGE_BYTES);
    let mut reader = SummaryReader::new_with_options(options);
    while let Some(event) = reader.next_event() {
        match event? {
            SummaryReadEvent::ReadRequest(length) => {
                let read = file.read(reader.insert(length))?;
                reader.notify_read(read);
            }
            SummaryReadEvent::SeekRequest(to) => reader.notify_seeked(file.seek(to)?),
        }
    }
    Ok(reader.finish())
}
