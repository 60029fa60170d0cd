//! The list of episodes, in `meta/episodes`.

use std::{
    path::{Path, PathBuf},
    time::Duration,
    vec,
};

use anyhow::{Context, Result, ensure};
use gamma_world::stamp::Stamp;
use indexmap::IndexSet;

use crate::{
    info::{Info, path_of},
    table::{Column, Table},
};

/// A stamp of 0 means "not set" in ROS.
const FIRST_STAMP: Stamp = Stamp(1_000_000_000);
const TASKS_FILE: &str = "meta/tasks.parquet";
const MAX_HOURS: f64 = 12.0;

pub struct Episode {
    pub index: u64,
    pub frames: u64,
    pub(crate) fps: f64,
    table: PathBuf,
    tasks_table: PathBuf,
    /// Of its first frame, among all the data set's.
    first_index: u64,
    /// The camera's file, and the second at which the episode starts in it. `None` if the table has the pictures.
    pub(crate) video: Option<(PathBuf, f64)>,
}

impl Episode {
    pub fn seconds(&self) -> f64 {
        self.frames as f64 / self.fps
    }

    pub fn stamp_of(&self, frame: u64) -> Stamp {
        FIRST_STAMP + Duration::from_secs_f64(frame as f64 / self.fps)
    }

    /// The nearest, which may lie past the last.
    pub fn frame_at(&self, stamp: Stamp) -> u64 {
        (stamp.seconds_since(FIRST_STAMP) * self.fps).round() as u64
    }

    /// Its frames' instructions, as lerobot gives them. Most episodes have one.
    pub fn tasks(&self) -> Result<Vec<String>> {
        let mut column = self.columns(["task_index"])?.remove(0);
        let indices = (0..self.frames).map(|_| column.whole_number()).collect::<Result<IndexSet<_>>>()?;
        let table = Table::open(&self.tasks_table)?;
        let text = |row| {
            // In 0.4, it is a pandas index with no name.
            let texts = table.column("task", row).or_else(|_| table.column("__index_level_0__", row))?.bytes()?;
            Ok(texts.first().map(|text| String::from_utf8_lossy(text.data()).into()).unwrap_or_default())
        };
        indices.into_iter().map(text).collect()
    }

    /// These columns of its table, from its first frame.
    pub(crate) fn columns<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Vec<Column>> {
        let table = Table::open(&self.table)?;
        let misplaced = || format!("{} does not have episode {} where the list says", self.table.display(), self.index);
        let row = self.first_index.checked_sub(table.column("index", 0)?.whole_number()?).with_context(misplaced)?;
        let is_there = table.column("episode_index", row)?.whole_number()? == self.index
            && table.column("frame_index", row)?.whole_number()? == 0;
        ensure!(is_there, misplaced());
        names.into_iter().map(|name| table.column(name, row)).collect()
    }
}

pub struct Episodes<'a> {
    root: &'a Path,
    info: &'a Info,
    video_key: Option<&'a str>,
    tables: vec::IntoIter<PathBuf>,
    open: Option<Rows>,
}

/// One of the list's files.
struct Rows {
    left: u64,
    index: Column,
    length: Column,
    first_index: Column,
    table: FileColumns,
    /// With the episode's first second.
    video: Option<(FileColumns, Column)>,
}

struct FileColumns {
    chunk: Column,
    file: Column,
}

impl FileColumns {
    fn of(table: &Table, prefix: &str) -> Result<Self> {
        let column = |name| table.column(&format!("{prefix}/{name}"), 0);
        Ok(Self { chunk: column("chunk_index")?, file: column("file_index")? })
    }

    fn next_path(&mut self, template: &str, video_key: &str) -> Result<PathBuf> {
        path_of(template, video_key, self.chunk.whole_number()?, self.file.whole_number()?)
    }
}

impl Rows {
    fn open(path: &Path, video_key: Option<&str>) -> Result<Self> {
        let table = Table::open(path)?;
        let video = |key| {
            let prefix = format!("videos/{key}");
            anyhow::Ok((FileColumns::of(&table, &prefix)?, table.column(&format!("{prefix}/from_timestamp"), 0)?))
        };
        Ok(Self {
            left: table.rows(),
            index: table.column("episode_index", 0)?,
            length: table.column("length", 0)?,
            first_index: table.column("dataset_from_index", 0)?,
            table: FileColumns::of(&table, "data")?,
            video: video_key.map(video).transpose()?,
        })
    }
}

impl<'a> Episodes<'a> {
    pub fn new(root: &'a Path, info: &'a Info, video_key: Option<&'a str>, tables: Vec<PathBuf>) -> Self {
        Self { root, info, video_key, tables: tables.into_iter(), open: None }
    }

    fn read(&mut self) -> Result<Option<Episode>> {
        let mut rows = loop {
            if let Some(rows) = self.open.take().filter(|rows| rows.left > 0) {
                break rows;
            }
            let Some(path) = self.tables.next() else { return Ok(None) };
            self.open = Some(Rows::open(&path, self.video_key)?);
        };
        let mut episode = Episode {
            index: rows.index.whole_number()?,
            frames: rows.length.whole_number()?,
            fps: self.info.fps,
            table: self.root.join(rows.table.next_path(&self.info.data_path, "")?),
            tasks_table: self.root.join(TASKS_FILE),
            first_index: rows.first_index.whole_number()?,
            video: None,
        };
        ensure!(episode.seconds() <= MAX_HOURS * 3600.0, "episode {} lasts over {MAX_HOURS} hours", episode.index);
        if let Some(((file, from), key)) = rows.video.as_mut().zip(self.video_key) {
            let template = self.info.video_path.as_ref().context("it has videos, and no `video_path`")?;
            episode.video = Some((self.root.join(file.next_path(template, key)?), from.number()?));
        }
        rows.left -= 1;
        self.open = Some(rows);
        Ok(Some(episode))
    }
}

impl Iterator for Episodes<'_> {
    type Item = Result<Episode>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
