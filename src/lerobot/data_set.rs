//! A data set's folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gamma_storage::files;

use crate::info::{self, Info};

pub(crate) const EPISODES_FOLDER: &str = "meta/episodes";

pub struct DataSet {
    pub(crate) root: PathBuf,
    pub(crate) info: Info,
}

impl DataSet {
    pub fn is_at(folder: &Path) -> bool {
        folder.join(info::FILE).is_file()
    }

    pub fn open(root: &Path) -> Result<Self> {
        ensure!(
            Self::is_at(root),
            "{} has no {}; name a LeRobot data set's folder, as under ~/.cache/huggingface/lerobot",
            root.display(),
            info::FILE
        );
        let info = Info::read(root).with_context(|| format!("cannot read {}", root.display()))?;
        Ok(Self { root: root.into(), info })
    }

    pub fn fps(&self) -> f64 {
        self.info.fps
    }

    pub fn robot_type(&self) -> &str {
        self.info.robot_type.as_deref().unwrap_or_default()
    }

    pub fn episode_count(&self) -> u64 {
        self.info.total_episodes
    }

    /// It changes with any episode, and is the same for a copy.
    pub fn fingerprint(&self) -> Result<String> {
        files::fingerprint(&[vec![self.root.join(info::FILE)], self.tables_in(EPISODES_FOLDER)?].concat())
    }

    /// The Parquet files in the chunks of one of its folders.
    pub(crate) fn tables_in(&self, folder: &str) -> Result<Vec<PathBuf>> {
        let (folder, mut tables) = (self.root.join(folder), vec![]);
        if folder.is_dir() {
            for chunk in files::list(&folder)?.iter().filter(|chunk| chunk.is_dir()) {
                tables.extend(files::list(chunk)?);
            }
        }
        tables.retain(|path| path.extension().is_some_and(|it| it == "parquet") && !is_hidden(path));
        Ok(tables)
    }
}

/// Such as `.git`, a download's `.cache`, or what macOS puts beside a file.
pub(crate) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
