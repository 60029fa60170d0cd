//! Writing a Parquet file's columns: new ones from their values, and old ones byte for byte.

use std::{fs::File, io::Write, sync::Arc};

use anyhow::{Context, Result};
use parquet::{
    basic::Compression,
    column::writer::ColumnCloseResult,
    data_type::{ByteArray, ByteArrayType, DataType},
    file::{
        metadata::{KeyValue, RowGroupMetaData},
        properties::WriterProperties,
        writer::{SerializedFileWriter, SerializedRowGroupWriter},
    },
    schema::{
        parser::parse_message_type,
        types::{Type, TypePtr},
    },
};

/// `added` is in Parquet's own notation.
pub fn writer<W: Write + Send>(
    out: W,
    kept: &[TypePtr],
    added: &str,
    notes: Vec<KeyValue>,
) -> Result<SerializedFileWriter<W>> {
    let added = parse_message_type(&format!("message schema {{ {added} }}"))?;
    let schema = Type::group_type_builder("schema").with_fields([kept, added.get_fields()].concat()).build()?;
    let properties =
        WriterProperties::builder().set_compression(Compression::SNAPPY).set_key_value_metadata(Some(notes));
    Ok(SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))?)
}

pub struct Group<'a, W: Write + Send>(pub SerializedRowGroupWriter<'a, W>);

/// Parquet's account of lists and nulls, with a number of each kind for each value or null.
#[derive(Clone, Copy)]
pub struct Levels<'a> {
    /// How many of the optional and repeated fields above it are there.
    pub definition: &'a [i16],
    /// 0 where a row starts. `None` for a column that is in no list.
    pub repetition: Option<&'a [i16]>,
}

impl<W: Write + Send> Group<'_, W> {
    /// Each column of a row group of `file`. Nothing is decoded, so nothing can change.
    pub fn copy(&mut self, file: &File, group: &RowGroupMetaData) -> Result<()> {
        for column in group.columns() {
            let copied = ColumnCloseResult {
                bytes_written: column.compressed_size().try_into()?,
                rows_written: group.num_rows().try_into()?,
                metadata: column.clone(),
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            self.0.append_column(file, copied)?;
        }
        Ok(())
    }

    /// The next column, in pieces. `write` gets a function that takes one.
    pub fn add<T: DataType>(
        &mut self,
        write: impl FnOnce(&mut dyn FnMut(&[T::T], Levels) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let mut column = self.0.next_column()?.context("the schema has too few columns")?;
        write(&mut |values, Levels { definition, repetition }| {
            column.typed::<T>().write_batch(values, Some(definition), repetition)?;
            Ok(())
        })?;
        Ok(column.close()?)
    }

    /// The next column, which is optional and in no list, with a value for each row.
    pub fn add_plain<T: DataType>(&mut self, values: impl Iterator<Item = Result<T::T>>) -> Result<()> {
        let levels = Levels { definition: &[1], repetition: None };
        self.add::<T>(|write| values.into_iter().try_for_each(|value| write(&[value?], levels)))
    }

    pub fn close(self) -> Result<()> {
        self.0.close()?;
        Ok(())
    }

    pub fn add_texts(&mut self, texts: impl Iterator<Item = Result<String>>) -> Result<()> {
        self.add_plain::<ByteArrayType>(texts.map(|text| Ok(ByteArray::from(text?.into_bytes()))))
    }
}
