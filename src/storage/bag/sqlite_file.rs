//! Reading one SQLite file of a bag, as Humble and Jazzy write it.

use std::{collections::HashMap, fs, path::Path};

use anyhow::{Context, Result};
use gamma_world::stamp::Stamp;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi::SQLITE_IOERR_SHORT_READ};

use super::{
    file::{BagFile, Cut, Topics, Visit},
    format::{self, SETUP_TYPE},
};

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

    /// By ROS type. Humble's files have no such table, and a cut file may have lost it.
    fn definitions(&self) -> rusqlite::Result<HashMap<String, String>> {
        let query = "SELECT topic_type, encoded_message_definition FROM message_definitions WHERE encoding = 'ros2msg'";
        self.connection.prepare(query)?.query_map([], |row| row.try_into())?.collect()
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
            visit(topic, Stamp(row.get(1)?), row.get_ref(2)?.as_blob()?)?;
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

    fn format(&mut self) -> Result<Option<u32>> {
        if let Some(format) = format::of_definitions(&self.definitions().unwrap_or_default())? {
            return Ok(Some(format));
        }
        let Some((id, _)) = self.topics.iter().find(|(_, (_, ros_type))| ros_type == SETUP_TYPE) else {
            return Ok(None);
        };
        let first = "SELECT data FROM messages WHERE topic_id = ?1 LIMIT 1";
        let setup: Option<Vec<u8>> = self.connection.query_row(first, [id], |row| row.get(0)).ok();
        Ok(setup.map(|bytes| format::of_setup(&bytes)))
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
