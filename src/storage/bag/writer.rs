//! Writing a run as a rosbag2 folder with one MCAP file.

use std::{
    collections::BTreeMap,
    fs::File,
    io::BufWriter,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use gamma_memory::stamp::Stamp;
use mcap::records::{MessageHeader, Metadata};
use serde_json::json;

use crate::{
    cdr::Message,
    definitions, files,
    messages::Frames,
    topics::{self, Topic},
};

/// Of the topics and messages in a bag of gamma's.
const FORMAT_VERSION: u32 = 1;
/// The newest `metadata.yaml` that Humble reads. Jazzy reads it too.
const ROSBAG2_VERSION: u32 = 5;

struct Channel {
    id: u16,
    ros_type: &'static str,
    count: u32,
}

pub struct BagWriter {
    folder: PathBuf,
    file_name: String,
    mcap: mcap::Writer<BufWriter<File>>,
    channels: BTreeMap<String, Channel>,
    span: Option<(u64, u64)>,
}

impl BagWriter {
    pub fn create(folder: &Path) -> Result<Self> {
        files::create_folder(folder)?;
        let file_name = format!("{}_0.mcap", folder.file_name().unwrap_or_default().to_string_lossy());
        let file = BufWriter::new(File::create_new(folder.join(&file_name))?);
        let mut mcap = mcap::WriteOptions::new().profile("ros2").compression_threads(0).create(file)?;
        let metadata = BTreeMap::from([("format_version".into(), FORMAT_VERSION.to_string())]);
        mcap.write_metadata(&Metadata { name: "gamma_ros".into(), metadata })?;
        Ok(Self { folder: folder.into(), file_name, mcap, channels: BTreeMap::new(), span: None })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn write<M: Message>(&mut self, topic: &Topic<M>, stamp: Stamp, message: &M) -> Result<()> {
        let name = topic.in_bag();
        if !self.channels.contains_key(&name) {
            let schema =
                self.mcap.add_schema(M::TYPE, "ros2msg", definitions::with_dependencies(M::TYPE)?.as_bytes())?;
            let metadata = BTreeMap::from([("offered_qos_profiles".into(), String::new())]);
            let id = self.mcap.add_channel(schema, &name, "cdr", &metadata)?;
            self.channels.insert(name.clone(), Channel { id, ros_type: M::TYPE, count: 0 });
        }
        let channel = self.channels.get_mut(&name).context("the channel was just added")?;
        let time = stamp.0.try_into().unwrap_or(0);
        let header =
            MessageHeader { channel_id: channel.id, sequence: channel.count, log_time: time, publish_time: time };
        channel.count += 1;
        self.span = Some(self.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
        let written = self.mcap.write_to_known_channel(&header, &message.to_cdr());
        written.with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    pub fn write_frames(&mut self, frames: &Frames) -> Result<()> {
        frames.images.iter().try_for_each(|image| self.write(&topics::RECORDED_CAMERA, image.header.stamp, image))
    }

    /// What is written so far can now be read, even if this process dies.
    pub fn flush(&mut self) -> Result<()> {
        self.mcap.flush().with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    pub fn finish(mut self) -> Result<()> {
        let metadata = serde_yaml::to_string(&self.metadata())?;
        self.mcap.finish()?;
        self.mcap.into_inner().into_inner()?.sync_all()?;
        files::create_file(&self.folder.join("metadata.yaml"), metadata.as_bytes())
    }

    fn metadata(&self) -> serde_json::Value {
        let (first, last) = self.span.unwrap_or_default();
        let (start, duration) = (json!({ "nanoseconds_since_epoch": first }), json!({ "nanoseconds": last - first }));
        let count: u32 = self.channels.values().map(|channel| channel.count).sum();
        let topic = |(name, channel): (&String, &Channel)| {
            json!({
                "topic_metadata": { "name": name, "type": channel.ros_type, "serialization_format": "cdr", "offered_qos_profiles": "" },
                "message_count": channel.count,
            })
        };
        json!({ "rosbag2_bagfile_information": {
            "version": ROSBAG2_VERSION,
            "storage_identifier": "mcap",
            "starting_time": start,
            "duration": duration,
            "message_count": count,
            "topics_with_message_count": self.channels.iter().map(topic).collect::<Vec<_>>(),
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self.file_name],
            "files": [{ "path": self.file_name, "starting_time": start, "duration": duration, "message_count": count }],
        }})
    }
}
