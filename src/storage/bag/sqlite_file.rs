//! Reading one SQLite file of a bag, as Humble and Jazzy write it.

use std::{collections::HashMap, fs, path::Path};

use anyhow::{Context, Result};
use gamma_memory::stamp::Stamp;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi::SQLITE_IOERR_SHORT_READ};

use super::{BagFile, Cut, Record, Topics, Visit};

pub struct SqliteFile {
    connection: Connection,
    /// Each topic's name and type, by its id.
    topics: HashMap<i64, (String, String)>,
    is_whole: bool,
}

impl SqliteFile {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open_with_flags(fs::canonicalize(path)?, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let is_whole = connection.prepare("SELECT 1 FROM sqlite_schema").is_ok();
        // Without this, SQLite refuses a file that is shorter than its header says. Nothing is written.
        connection.pragma_update(None, "writable_schema", true)?;
        let topics = connection
            .prepare("SELECT id, name, type FROM topics")
            .context("it is an SQLite file, but no rosbag2")?
            .query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?
            .collect::<Result<_, _>>()?;
        Ok(Self { connection, topics, is_whole })
    }

    fn scan(&self, ids: &[i64], visit: Visit) -> Result<()> {
        // The index of a cut file may be the part that is lost.
        let order = if self.is_whole { "timestamp, id" } else { "id" };
        let ids = ids.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
        let mut query = self.connection.prepare(&format!(
            "SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({ids}) ORDER BY {order}"
        ))?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let (topic, _) = &self.topics[&row.get(0)?];
            visit(Record { topic, log_time: Stamp(row.get(1)?), data: row.get_ref(2)?.as_blob()?.into() })?;
        }
        Ok(())
    }
}

impl BagFile for SqliteFile {
    fn topics(&mut self) -> Result<Topics> {
        let mut first = self.connection.prepare("SELECT 1 FROM messages WHERE topic_id = ?1 LIMIT 1")?;
        Ok(self
            .topics
            .iter()
            .filter(|(id, _)| first.exists([id]).unwrap_or(false))
            .map(|(_, topic)| topic.clone())
            .collect())
    }

    fn read(&mut self, topics: &[&str], visit: Visit) -> Result<Cut> {
        let wanted = self.topics.iter().filter(|(_, (name, _))| topics.contains(&name.as_str()));
        let is_damage = |error: &anyhow::Error| {
            let cause = error.downcast_ref().and_then(rusqlite::Error::sqlite_error);
            cause.is_some_and(|it| {
                it.code == ErrorCode::DatabaseCorrupt || it.extended_code.get() == SQLITE_IOERR_SHORT_READ
            })
        };
        match self.scan(&wanted.map(|(id, _)| *id).collect::<Vec<_>>(), visit) {
            Err(error) if is_damage(&error) => Ok(Some(error.to_string())),
            scanned => scanned.map(|()| (!self.is_whole).then(|| "it is shorter than its header says".into())),
        }
    }
}
