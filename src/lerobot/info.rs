//! `meta/info.json`.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gamma_storage::files::{self, MEGABYTE};
use indexmap::IndexMap;
use regex::Regex;
use serde::{Deserialize, Serialize};
// It keeps a map's order, as serde_json's does not. That of `names` is the order of the numbers.
use serde_yaml::Value;

pub const FILE: &str = "meta/info.json";
const VERSION: &str = "v3.0";
const MAX_FPS: f64 = 1000.0;

#[derive(Deserialize)]
pub struct Info {
    pub fps: f64,
    pub total_episodes: u64,
    pub features: IndexMap<String, Feature>,
    pub robot_type: Option<String>,
    pub data_path: String,
    pub video_path: Option<String>,
    storage_format: Option<String>,
}

#[derive(Deserialize)]
pub struct Feature {
    pub dtype: String,
    #[serde(default)]
    pub shape: Vec<usize>,
    /// A list, or a map of lists such as `{"motors": [...]}`, or null.
    #[serde(default)]
    pub names: Value,
    #[serde(default)]
    pub info: Value,
}

/// The whole file, with its features in their order, which is that of the tables' columns.
#[derive(Serialize, Deserialize)]
pub struct Verbatim {
    #[serde(flatten)]
    others: IndexMap<String, Value>,
    pub features: IndexMap<String, Value>,
}

impl Verbatim {
    pub fn read(root: &Path) -> Result<Self> {
        let text = files::read_text(&root.join(FILE), 16 * MEGABYTE)?;
        serde_json::from_str(&text.text).with_context(|| format!("{} is not LeRobot's", text.name))
    }
}

impl Info {
    pub fn read(root: &Path) -> Result<Self> {
        let whole = Verbatim::read(root)?;
        match whole.others.get("codebase_version").and_then(Value::as_str) {
            Some(VERSION) => {}
            Some(older) if older < VERSION => bail!(
                "it has LeRobot's format {older}, and gamma reads {VERSION}; convert a copy of it with lerobot's \
                 convert_dataset_v21_to_v30"
            ),
            Some(newer) => bail!("it has LeRobot's format {newer}, and gamma reads {VERSION}; upgrade gamma"),
            None => bail!("its {FILE} has no `codebase_version`, so it is no LeRobot data set"),
        }
        let info: Self = serde_json::from_slice(&serde_json::to_vec(&whole)?).with_context(|| format!("its {FILE}"))?;
        if let Some(format) = info.storage_format.as_ref().filter(|format| *format != "lerobot") {
            bail!("it is stored as `{format}`, and gamma reads Parquet and MP4");
        }
        ensure!((1.0..=MAX_FPS).contains(&info.fps), "its `fps` is {}, and must be 1 to {MAX_FPS}", info.fps);
        Ok(info)
    }
}

/// Fills in a template such as `data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet`.
pub fn path_of(template: &str, video_key: &str, chunk_index: u64, file_index: u64) -> Result<PathBuf> {
    let field = Regex::new(r"\{(chunk_index|file_index)(?::0(\d)d)?\}")?;
    let filled = field.replace_all(template, |found: &regex::Captures| {
        let number = if &found[1] == "chunk_index" { chunk_index } else { file_index };
        let width = found.get(2).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0);
        format!("{number:0width$}")
    });
    let path = PathBuf::from(filled.replace("{video_key}", video_key));
    let stays_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(stays_inside, "its {FILE} names {}, which is outside the data set", path.display());
    Ok(path)
}
