//! The stored bags, and copies of them with a message edited.

use std::{
    borrow::Cow,
    fs::{self, File},
    path::{Path, PathBuf},
};

use gamma_storage::cdr;
use serde::{Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;

/// The bags that the last release recorded.
pub const RELEASED: [&str; 6] = ["setbacks", "lies", "unguarded", "timed", "impossible_time", "baton"];

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test/data").join(name)
}

pub fn released(name: &str) -> PathBuf {
    data("release_6da896f").join(name)
}

/// A bag's messages as they are stored, with only the first of each topic that holds pictures.
#[derive(Clone)]
pub struct Messages(pub Vec<mcap::Message<'static>>);

impl Messages {
    pub fn of(bag: &Path) -> Self {
        let mut files: Vec<PathBuf> = fs::read_dir(bag).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.retain(|file| file.extension().is_some_and(|it| it == "mcap"));
        files.sort();
        let mut messages = vec![];
        for file in files {
            let bytes = fs::read(file).unwrap();
            messages.extend(mcap::MessageStream::new(&bytes).unwrap().map(Result::unwrap));
        }
        let mut seen = std::collections::HashSet::new();
        messages.retain(|it| {
            let topic = &it.channel.topic;
            !["/gamma/camera/compressed", "/gamma/policy"].contains(&topic.as_str()) || seen.insert(topic.clone())
        });
        Self(messages)
    }

    /// Where a topic's messages are among all.
    pub fn places(&self, topic: &str) -> Vec<usize> {
        (0..self.0.len()).filter(|at| self.0[*at].channel.topic == format!("/gamma/{topic}")).collect()
    }

    /// `T` is the topic's stored type in this bag's format.
    pub fn on<T: DeserializeOwned>(&self, topic: &str) -> Vec<T> {
        self.places(topic).into_iter().map(|at| cdr::decode(topic, &self.0[at].data).unwrap()).collect()
    }

    /// A copy with the topic's `nth` message edited.
    pub fn edited<T: Serialize + DeserializeOwned>(&self, topic: &str, nth: usize, edit: impl FnOnce(&mut T)) -> Self {
        let mut copy = self.clone();
        let stored = &mut copy.0[self.places(topic)[nth]];
        let mut message = cdr::decode(topic, &stored.data).unwrap();
        edit(&mut message);
        stored.data = Cow::Owned(cdr::encode(&message));
        copy
    }

    /// As another tool would write them: with their definitions, and with no word on their format.
    pub fn write(&self) -> NamedTempFile {
        let file = NamedTempFile::new().unwrap();
        let mut writer = mcap::WriteOptions::new().compression(None).create(File::create(&file).unwrap()).unwrap();
        let mut channels = std::collections::HashMap::new();
        for message in &self.0 {
            let channel = &message.channel;
            let channel_id = *channels.entry(&channel.topic).or_insert_with(|| {
                let schema = channel.schema.as_ref().unwrap();
                let schema = writer.add_schema(&schema.name, &schema.encoding, &schema.data).unwrap();
                writer.add_channel(schema, &channel.topic, "cdr", &channel.metadata).unwrap()
            });
            let (log_time, publish_time) = (message.log_time, message.publish_time);
            let header = mcap::records::MessageHeader { channel_id, sequence: 0, log_time, publish_time };
            writer.write_to_known_channel(&header, &message.data).unwrap();
        }
        writer.finish().unwrap();
        file
    }
}
