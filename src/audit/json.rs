//! How values that have no JSON of their own are written in an audit's.

use std::{fmt::Display, path::Path};

use gamma_episode::Mark;
use gamma_storage::stored::Storable;
use serde::{Serialize, Serializer};

pub fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

pub fn as_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

pub fn as_stored<S: Serializer>(mark: &Option<Mark>, serializer: S) -> Result<S::Ok, S::Error> {
    mark.store().serialize(serializer)
}
