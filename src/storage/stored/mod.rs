//! What is stored, in types of its own. The logic's types can change without touching a record.
//!
//! Each format is one module. It has the types that it changed, takes the others from the format before, and has the one
//! migration from that format. A released format's layout is never changed. The newest has the layout of `msg/`, and is
//! the only one that the rest of the code sees. `CONTRIBUTING.md` says how to add a format.

mod conversions;
mod old_digest;
pub(crate) mod storable;
pub mod v1;
pub mod v2;
pub mod v3;

use std::borrow::Cow;

use anyhow::Result;
use gamma_tasks::digest::Contents;
pub use storable::Storable;
pub use v3 as current;

/// Takes a message of the format before. `None` if that type has not changed.
type Migration = fn(ros_type: &str, bytes: &[u8]) -> Result<Option<Vec<u8>>>;

/// What one format changed.
struct Change {
    /// The fields that it added, each as its message's name and its own.
    added_fields: &'static [(&'static str, &'static str)],
    removed_fields: &'static [(&'static str, &'static str)],
    migrate: Migration,
}

/// The first leads from format 1 to format 2, and so on.
const CHANGES: [Change; 2] = [
    Change { added_fields: v2::ADDED_FIELDS, removed_fields: &[], migrate: v2::migrate },
    Change { added_fields: v3::ADDED_FIELDS, removed_fields: v3::REMOVED_FIELDS, migrate: v3::migrate },
];

/// The format that this gamma writes.
pub const FORMAT: u32 = CHANGES.len() as u32 + 1;

fn changes_since(format: u32) -> impl Iterator<Item = &'static Change> {
    CHANGES.iter().skip(format.saturating_sub(1) as usize)
}

/// A message of `format`, in today's.
pub fn migrate<'a>(format: u32, ros_type: &str, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    let mut bytes = Cow::Borrowed(bytes);
    for change in changes_since(format) {
        if let Some(migrated) = (change.migrate)(ros_type, &bytes)? {
            bytes = Cow::Owned(migrated);
        }
    }
    Ok(bytes)
}

/// Whether `format` already had a field that today's message of this name has.
pub(crate) fn had_field(format: u32, message: &str, field: &str) -> bool {
    !changes_since(format).any(|change| change.added_fields.contains(&(message, field)))
}

/// Whether `format` had a field that today's message of this name has no longer.
pub(crate) fn has_lost_field(format: u32, message: &str, field: &str) -> bool {
    changes_since(format).any(|change| change.removed_fields.contains(&(message, field)))
}

/// The digests by which a record's windows may name a pack: today's, and that of formats 1 and 2.
pub fn pack_digests(pack: &Contents) -> [String; 2] {
    [pack.digest(), old_digest::of(pack)]
}
