//! Reading a Parquet file, a column at a time and row by row.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use parquet::{
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::{ByteArray, DataType},
    file::reader::{FileReader, SerializedFileReader},
};

#[derive(Clone)]
pub struct Table {
    path: PathBuf,
    reader: Arc<SerializedFileReader<File>>,
}

impl Table {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let unfinished =
            || format!("{} is no whole Parquet file, as when a recording was not finalized", path.display());
        Ok(Self { path: path.into(), reader: Arc::new(SerializedFileReader::new(file).with_context(unfinished)?) })
    }

    pub fn reader(&self) -> &SerializedFileReader<File> {
        &self.reader
    }

    pub fn rows(&self) -> u64 {
        self.reader.metadata().file_metadata().num_rows().unsigned_abs()
    }

    /// From the row `first` on. A picture's column has its bytes and its path, and this gives the bytes.
    pub fn column(&self, name: &str, first: u64) -> Result<Column> {
        let leaves = self.reader.metadata().file_metadata().schema_descr().columns();
        let is_wanted = |parts: &[String]| parts[0] == name && parts.get(1).is_none_or(|part| part != "path");
        let leaf = leaves.iter().position(|leaf| is_wanted(leaf.path().parts()));
        let leaf = leaf.with_context(|| format!("{} has no column `{name}`", self.path.display()))?;
        Ok(Column {
            table: self.clone(),
            name: name.into(),
            leaf,
            next_group: 0,
            to_skip: first,
            left: 0,
            reader: None,
        })
    }
}

pub struct Column {
    table: Table,
    name: String,
    leaf: usize,
    next_group: usize,
    to_skip: u64,
    /// The rows that are left in the group that `reader` reads.
    left: u64,
    reader: Option<ColumnReader>,
}

/// One row's values: one, or a list's. A null is none.
enum Cell {
    Numbers(Vec<f64>),
    Bytes(Vec<ByteArray>),
}

impl Column {
    pub fn numbers(&mut self) -> Result<Vec<f64>> {
        match self.next()? {
            Cell::Numbers(numbers) => Ok(numbers),
            Cell::Bytes(_) => bail!("{} has no numbers", self.in_words()),
        }
    }

    pub fn number(&mut self) -> Result<f64> {
        let number = self.numbers()?.pop().filter(|number| number.is_finite() && *number >= 0.0);
        number.with_context(|| format!("{} has a row with no number", self.in_words()))
    }

    pub fn whole_number(&mut self) -> Result<u64> {
        Ok(self.number()? as u64)
    }

    pub fn bytes(&mut self) -> Result<Vec<ByteArray>> {
        match self.next()? {
            Cell::Bytes(bytes) => Ok(bytes),
            Cell::Numbers(_) => bail!("{} has numbers, and no text or picture", self.in_words()),
        }
    }

    fn in_words(&self) -> String {
        format!("the column `{}` of {}", self.name, self.table.path.display())
    }

    fn next(&mut self) -> Result<Cell> {
        self.read_row().with_context(|| format!("cannot read {}", self.in_words()))
    }

    fn read_row(&mut self) -> Result<Cell> {
        let mut skip = 0;
        while self.left == 0 {
            let groups = self.table.reader.metadata().row_groups();
            let rows = groups.get(self.next_group).context("it has too few rows")?.num_rows().unsigned_abs();
            skip = self.to_skip.min(rows);
            self.to_skip -= skip;
            self.left = rows - skip;
            if self.left > 0 {
                self.reader = Some(self.table.reader.get_row_group(self.next_group)?.get_column_reader(self.leaf)?);
            }
            self.next_group += 1;
        }
        self.left -= 1;
        let numbers = |numbers: &mut dyn Iterator<Item = f64>| Cell::Numbers(numbers.collect());
        Ok(match &mut self.reader {
            Some(ColumnReader::Int32ColumnReader(it)) => numbers(&mut row(it, skip)?.into_iter().map(f64::from)),
            Some(ColumnReader::Int64ColumnReader(it)) => numbers(&mut row(it, skip)?.into_iter().map(|it| it as f64)),
            Some(ColumnReader::FloatColumnReader(it)) => numbers(&mut row(it, skip)?.into_iter().map(f64::from)),
            Some(ColumnReader::DoubleColumnReader(it)) => Cell::Numbers(row(it, skip)?),
            Some(ColumnReader::ByteArrayColumnReader(it)) => Cell::Bytes(row(it, skip)?),
            _ => bail!("it has a type that gamma does not read"),
        })
    }
}

fn row<T: DataType>(reader: &mut ColumnReaderImpl<T>, skip: u64) -> Result<Vec<T::T>> {
    reader.skip_records(skip.try_into()?)?;
    let mut values = vec![];
    let (rows, ..) = reader.read_records(1, Some(&mut vec![]), Some(&mut vec![]), &mut values)?;
    ensure!(rows == 1, "it is cut short");
    Ok(values)
}
