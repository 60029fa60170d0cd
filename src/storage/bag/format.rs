//! Which format a bag's file has. It goes by what the file says of itself, and never by a message's length.

use std::collections::HashMap;

use anyhow::Result;

use crate::{
    cdr, definitions,
    stored::{self, FORMAT, current, v2},
};

/// gamma's own files name their format in an MCAP metadata record of this name, under this key.
pub const LABEL_RECORD: &str = "gamma_ros";
pub const LABEL_KEY: &str = "format_version";

pub const SETUP_TYPE: &str = "gamma_ros/msg/Setup";

/// A file that a later gamma has written.
#[derive(Debug, thiserror::Error)]
pub enum NewerFormat {
    #[error("it has format {0}, and this gamma reads up to {FORMAT}; upgrade gamma")]
    Labelled(String),
    #[error("its gamma_ros messages are of no format that this gamma knows; upgrade gamma")]
    Unlabelled,
}

pub fn of_label(label: &str) -> Result<u32> {
    let format = label.parse().ok().filter(|format| (1..=FORMAT).contains(format));
    Ok(format.ok_or_else(|| NewerFormat::Labelled(label.into()))?)
}

/// For a file that another tool has recorded or converted: the newest format that has the fields which it defines.
///
/// The definitions are by ROS type, and an empty one says nothing. `None` if none of them is of a message that gamma records.
pub fn of_definitions(definitions: &HashMap<String, String>) -> Result<Option<u32>> {
    let mut messages = vec![];
    for (ros_type, text) in definitions.iter().filter(|(_, text)| !text.is_empty()) {
        for (name, fields) in definitions::field_names(ros_type, text) {
            messages.extend(definitions::own_field_names(name).map(|todays| (name, fields, todays)));
        }
    }
    if messages.is_empty() {
        return Ok(None);
    }
    let fits = |format: &u32| {
        messages.iter().all(|(name, fields, todays)| {
            let kept = fields.iter().filter(|field| !stored::has_lost_field(*format, name, field));
            todays.iter().filter(|field| stored::had_field(*format, name, field)).eq(kept)
        })
    };
    let format = (1..=FORMAT).rev().find(fits);
    Ok(Some(format.ok_or(NewerFormat::Unlabelled)?))
}

/// For a file with no definitions, as Humble's SQLite files are: the format that this message of [`SETUP_TYPE`] is in.
///
/// A setup that is damaged fits no format, and is then reported as damage of today's.
pub fn of_setup(bytes: &[u8]) -> u32 {
    let is_todays = cdr::decode::<current::Setup>(SETUP_TYPE, bytes).is_ok();
    if !is_todays && cdr::decode::<v2::Setup>(SETUP_TYPE, bytes).is_ok() { 2 } else { FORMAT }
}
