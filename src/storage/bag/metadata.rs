//! rosbag2's `metadata.yaml`, made from the indexes of a bag's files.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    folder::{METADATA_FILE, by_their_names},
    mcap_file::McapFile,
};

/// The newest that Humble reads. Jazzy reads it too.
const ROSBAG2_VERSION: u32 = 5;

pub fn write(folder: &Path) -> Result<()> {
    let (mut files, mut names, mut spans, mut counts) = (vec![], vec![], vec![], BTreeMap::new());
    for path in by_their_names(folder)? {
        let summary =
            McapFile::open(&path)?.into_index().with_context(|| format!("{} has no index", path.display()))?;
        let stats = summary.stats.unwrap_or_default();
        for channel in summary.channels.values() {
            let ros_type = channel.schema.as_ref().map(|schema| schema.name.clone());
            *counts.entry((channel.topic.clone(), ros_type)).or_insert(0) +=
                stats.channel_message_counts.get(&channel.id).unwrap_or(&0);
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let ends = [stats.message_start_time, stats.message_end_time];
        let (start, duration) = span(&ends);
        files.push(
            json!({ "path": name, "starting_time": start, "duration": duration, "message_count": stats.message_count }),
        );
        names.push(name);
        spans.extend(ends);
    }
    let topic = |((name, ros_type), count): (&(String, Option<String>), &u64)| {
        json!({
            "topic_metadata": { "name": name, "type": ros_type, "serialization_format": "cdr", "offered_qos_profiles": "" },
            "message_count": count,
        })
    };
    let (start, duration) = span(&spans);
    let metadata = json!({ "rosbag2_bagfile_information": {
        "version": ROSBAG2_VERSION,
        "storage_identifier": "mcap",
        "starting_time": start,
        "duration": duration,
        "message_count": counts.values().sum::<u64>(),
        "topics_with_message_count": counts.iter().map(topic).collect::<Vec<_>>(),
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": names,
        "files": files,
    }});
    let draft = folder.join(format!(".{METADATA_FILE}"));
    fs::write(&draft, serde_yaml::to_string(&metadata)?)?;
    Ok(fs::rename(draft, folder.join(METADATA_FILE))?)
}

fn span(times: &[u64]) -> (serde_json::Value, serde_json::Value) {
    let (first, last) = (times.iter().min().unwrap_or(&0), times.iter().max().unwrap_or(&0));
    (json!({ "nanoseconds_since_epoch": first }), json!({ "nanoseconds": last - first }))
}
