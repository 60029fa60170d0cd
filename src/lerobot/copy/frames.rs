//! The rows of a table's group, each as a frame of a labelled episode.

use anyhow::Result;

use super::labels::Labels;
use crate::table::Table;

/// Gives an episode's labels by its index.
pub type LabelsOf<'a> = &'a dyn Fn(u64) -> Result<Labels>;

pub struct Frames<'a> {
    pub table: &'a Table,
    pub first_row: u64,
    pub rows: u64,
    pub labels_of: LabelsOf<'a>,
}

impl Frames<'_> {
    /// A value for each row, from its episode's labels and its frame's number. A group may hold any number of episodes,
    /// so one's labels are held at a time.
    pub fn map<T>(&self, value: impl Fn(&Labels, u64) -> T) -> Result<impl Iterator<Item = Result<T>>> {
        let mut episodes = self.table.column("episode_index", self.first_row)?;
        let mut frames = self.table.column("frame_index", self.first_row)?;
        let mut last: Option<Labels> = None;
        Ok((0..self.rows).map(move |_| {
            let episode = episodes.whole_number()?;
            let labels = match last.take() {
                Some(labels) if labels.episode_index == episode => labels,
                _ => (self.labels_of)(episode)?,
            };
            Ok(value(last.insert(labels), frames.whole_number()?))
        }))
    }
}
