//! lerobot's two ways to give a frame's subtask. No version reads both.

use std::{io::Write, path::Path};

use anyhow::Result;
use gamma_storage::files;
use indexmap::IndexSet;
use parquet::{
    data_type::{ByteArray, ByteArrayType, DataType, FloatType, Int64Type},
    file::metadata::KeyValue,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{frames::Frames, labels::Labels};
use crate::{
    columns::{self, Group, Levels},
    data_set::DataSet,
};

const SUBTASKS_FILE: &str = "meta/subtasks.parquet";
pub const INDEX_COLUMN: &str = "subtask_index";
pub const LANGUAGE_COLUMN: &str = "language_persistent";

const LANGUAGE_SCHEMA: &str = "
    optional group language_persistent (LIST) { repeated group list { optional group element {
        optional binary role (STRING);
        optional binary content (STRING);
        optional binary style (STRING);
        optional float timestamp;
        optional binary camera (STRING);
        optional group tool_calls (LIST) { repeated group list { optional binary element (STRING); } }
    } } }";
/// The definition level of a field of a row of that column, and of one that is null.
const GIVEN: i16 = 4;
const NULL: i16 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Interface {
    /// For lerobot 0.6 and later: rows of the style `subtask` in the column `language_persistent`.
    Language,
    /// For lerobot 0.4 and 0.5: the column `subtask_index`, into `meta/subtasks.parquet`.
    Index,
}

impl Interface {
    /// That of the version which wrote a data set. Only 0.6 and later give a video the key `is_depth_map`. Where that
    /// does not tell, it is the one that every version opens.
    pub fn for_the_writer_of(data_set: &DataSet) -> Self {
        let is_late =
            data_set.info.features.values().any(|it| it.info.get("is_depth_map").is_some() || it.dtype == "language");
        if is_late { Self::Language } else { Self::Index }
    }

    /// Its column's name and `dtype`.
    pub(super) fn feature(self) -> (&'static str, &'static str) {
        match self {
            Self::Language => (LANGUAGE_COLUMN, "language"),
            Self::Index => (INDEX_COLUMN, "int64"),
        }
    }

    pub(super) fn schema(self) -> &'static str {
        match self {
            Self::Language => LANGUAGE_SCHEMA,
            Self::Index => "optional int64 subtask_index;",
        }
    }
}

/// The wordings so far, in the order of their indices.
#[derive(Default)]
pub struct Vocabulary(IndexSet<String>);

impl Vocabulary {
    pub fn add_column<W: Write + Send>(&mut self, group: &mut Group<W>, frames: &Frames) -> Result<()> {
        let words = frames.map(|labels, frame| labels.words_at(frame).to_owned())?;
        group.add_plain::<Int64Type>(words.map(|words| Ok(self.0.insert_full(words?).0 as i64)))
    }

    /// As pandas writes a table whose index is the text.
    pub fn write(&self, root: &Path) -> Result<()> {
        let column = |name, pandas, numpy| json!({ "name": name, "field_name": name, "pandas_type": pandas, "numpy_type": numpy, "metadata": null });
        let columns = [column(INDEX_COLUMN, "int64", "int64"), column("subtask", "unicode", "object")];
        let pandas = json!({ "index_columns": ["subtask"], "column_indexes": [], "columns": columns });
        files::create_with(&root.join(SUBTASKS_FILE), |file| {
            let schema = "optional int64 subtask_index; optional binary subtask (STRING);";
            let mut writer =
                columns::writer(file, &[], schema, vec![KeyValue::new("pandas".into(), pandas.to_string())])?;
            let mut group = Group(writer.next_row_group()?);
            group.add_plain::<Int64Type>((0..self.0.len() as i64).map(Ok))?;
            group.add_texts(self.0.iter().cloned().map(Ok))?;
            group.close()?;
            writer.close()?;
            Ok(())
        })
    }
}

/// Each frame of an episode has all of its rows, each with the time from which it holds.
pub fn add_language_column<W: Write + Send>(group: &mut Group<W>, frames: &Frames, fps: f64) -> Result<()> {
    let text = |text: &str| Some(ByteArray::from(text));
    add_field::<ByteArrayType, W>(group, frames, |_, _| text("assistant"))?;
    add_field::<ByteArrayType, W>(group, frames, |labels, frame| text(labels.words_at(frame)))?;
    add_field::<ByteArrayType, W>(group, frames, |_, _| text("subtask"))?;
    // As lerobot works out a frame's own timestamp.
    add_field::<FloatType, W>(group, frames, |_, frame| Some((frame as f64 / fps) as f32))?;
    // The camera, and the tool calls.
    add_field::<ByteArrayType, W>(group, frames, |_, _| None)?;
    add_field::<ByteArrayType, W>(group, frames, |_, _| None)
}

/// `value` gets the frame from which a row holds.
fn add_field<T: DataType, W: Write + Send>(
    group: &mut Group<W>,
    frames: &Frames,
    value: impl Fn(&Labels, u64) -> Option<T::T>,
) -> Result<()> {
    group.add::<T>(|write| {
        for row in
            frames.map(|labels, _| changes(labels).into_iter().map(|frame| value(labels, frame)).collect::<Vec<_>>())?
        {
            let row = row?;
            let definition: Vec<i16> = row.iter().map(|value| if value.is_some() { GIVEN } else { NULL }).collect();
            let repetition: Vec<i16> = (0..row.len()).map(|at| i16::from(at > 0)).collect();
            let values: Vec<T::T> = row.into_iter().flatten().collect();
            write(&values, Levels { definition: &definition, repetition: Some(&repetition) })?;
        }
        Ok(())
    })
}

/// The frames at which a subtask starts or ends. A row holds until the next, so frames with no label need an empty one.
fn changes(labels: &Labels) -> Vec<u64> {
    let ends = labels.subtasks.iter().flat_map(|subtask| [subtask.start_frame, subtask.end_frame]);
    let mut frames: Vec<u64> = [0].into_iter().chain(ends).filter(|frame| *frame < labels.frames).collect();
    frames.dedup();
    frames
}
