//! A copy of a data set, with each frame's subtask and each episode's outcome.

mod frames;
mod interface;
mod labels;

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use anyhow::{Context, Result, bail};
use frames::{Frames, LabelsOf};
use gamma_storage::files;
pub use interface::Interface;
use interface::{INDEX_COLUMN, LANGUAGE_COLUMN, Vocabulary, add_language_column};
pub use labels::{Labels, Outcome, Subtask};
use parquet::{data_type::BoolType, file::reader::FileReader};
use serde_json::json;

use crate::{
    columns::{self, Group},
    data_set::{DataSet, is_hidden},
    info::{self, Verbatim},
    table::Table,
};

/// gamma's own columns, each with its `dtype`. `OWN_SCHEMA` has the same.
const OWN_COLUMNS: [(&str, &str); 3] =
    [("gamma.subgoal", "string"), ("gamma.words", "string"), ("gamma.succeeded", "bool")];
const OWN_SCHEMA: &str =
    "optional binary gamma.subgoal (STRING); optional binary gamma.words (STRING); optional boolean gamma.succeeded;";
/// Arrow's own copy of the schema, which would lack the new columns. A reader does without it.
const ARROW_SCHEMA_KEY: &str = "ARROW:schema";

/// Labels that it has would be lost in the copy.
pub fn ensure_unlabelled(data_set: &DataSet) -> Result<()> {
    let mut columns = OWN_COLUMNS.map(|(name, _)| name).into_iter().chain([INDEX_COLUMN, LANGUAGE_COLUMN]);
    match columns.find(|name| data_set.info.features.contains_key(*name)) {
        Some(name) => bail!(
            "{} has labels already, in `{name}`; name the data set that it was made from",
            data_set.root.display()
        ),
        None => Ok(()),
    }
}

/// `to` must not exist.
pub fn write(data_set: &DataSet, to: &Path, interface: Interface, labels_of: LabelsOf) -> Result<()> {
    let tables = data_set.tables_in("data")?;
    let mut vocabulary = Vocabulary::default();
    for path in &tables {
        let copy = to.join(path.strip_prefix(&data_set.root)?);
        files::create_with(&copy, |out| {
            let mut added = Added { interface, vocabulary: &mut vocabulary, fps: data_set.fps(), labels_of };
            added.write_table(path, out)
        })?;
    }
    if interface == Interface::Index {
        vocabulary.write(to)?;
    }

    let mut info = Verbatim::read(&data_set.root)?;
    for (name, dtype) in OWN_COLUMNS.into_iter().chain([interface.feature()]) {
        let feature = serde_yaml::to_value(json!({ "dtype": dtype, "shape": [1], "names": null }))?;
        info.features.insert(name.into(), feature);
    }
    files::create_file(&to.join(info::FILE), &serde_json::to_vec_pretty(&info)?)?;
    copy_the_rest(&data_set.root, to)
}

/// Each file that the copy does not have yet. None is linked, as a tool that then edits one would edit both.
fn copy_the_rest(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).with_context(|| format!("cannot create {}", to.display()))?;
    for path in files::list(from)?.into_iter().filter(|path| !is_hidden(path)) {
        let copy = to.join(path.strip_prefix(from)?);
        if path.is_dir() {
            copy_the_rest(&path, &copy)?;
        } else if !copy.exists() {
            let copied = File::open(&path).and_then(|mut file| io::copy(&mut file, &mut File::create_new(&copy)?));
            copied.with_context(|| format!("cannot copy {}", path.display()))?;
        }
    }
    Ok(())
}

/// The columns that are added to each table.
struct Added<'a> {
    interface: Interface,
    vocabulary: &'a mut Vocabulary,
    fps: f64,
    labels_of: LabelsOf<'a>,
}

impl Added<'_> {
    fn write_table(&mut self, path: &Path, out: impl io::Write + Send) -> Result<()> {
        let (table, file) = (Table::open(path)?, File::open(path)?);
        let metadata = table.reader().metadata();
        let mut notes = metadata.file_metadata().key_value_metadata().cloned().unwrap_or_default();
        notes.retain(|note| note.key != ARROW_SCHEMA_KEY);
        let schema = format!("{OWN_SCHEMA} {}", self.interface.schema());
        let mut writer = columns::writer(out, metadata.file_metadata().schema().get_fields(), &schema, notes)?;
        let mut first_row = 0;
        for original in metadata.row_groups() {
            let rows = original.num_rows().unsigned_abs();
            let frames = Frames { table: &table, first_row, rows, labels_of: self.labels_of };
            let mut group = Group(writer.next_row_group()?);
            group.copy(&file, original)?;
            group.add_texts(
                frames.map(|labels, frame| labels.at(frame).map_or(String::new(), |it| it.subgoal.clone()))?,
            )?;
            group.add_texts(frames.map(|labels, frame| labels.words_at(frame).into())?)?;
            group.add_plain::<BoolType>(frames.map(|labels, _| labels.outcome == Outcome::Success)?)?;
            match self.interface {
                Interface::Language => add_language_column(&mut group, &frames, self.fps)?,
                Interface::Index => self.vocabulary.add_column(&mut group, &frames)?,
            }
            group.close()?;
            first_row += rows;
        }
        writer.close()?;
        Ok(())
    }
}
