//! Baton's memory on disk. `docs/formats.md` describes the file.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use gamma_baton::{
    Memory,
    lesson::{Attempt, Lesson},
};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use gamma_storage::sqlite::Format;

const FORMAT: Format = Format {
    application_id: i32::from_be_bytes(*b"BATN"),
    migrations: &["CREATE TABLE robot (identity TEXT NOT NULL);
        CREATE TABLE attempts (
            number INTEGER PRIMARY KEY,
            episode TEXT NOT NULL,
            stage TEXT NOT NULL,
            done TEXT NOT NULL,
            failure TEXT
        );
        CREATE TABLE lessons (
            attempt INTEGER NOT NULL REFERENCES attempts,
            sentence TEXT NOT NULL,
            lesson TEXT NOT NULL
        );
        CREATE INDEX lessons_by_attempt ON lessons (attempt);"],
};

pub struct BatonStore(Connection);

impl BatonStore {
    /// Makes the file if there is none.
    pub fn open(path: &Path) -> Result<Self> {
        FORMAT.open(path).map(Self).with_context(|| format!("cannot use {} as Baton's memory", path.display()))
    }

    pub fn open_to_read(path: &Path) -> Result<Self> {
        ensure!(path.exists(), "there is no memory at {}; run `gamma baton explore` or `import`", path.display());
        let opened = FORMAT.open_to_read(path).map(|(connection, _)| Self(connection));
        opened.with_context(|| format!("cannot read {} as Baton's memory", path.display()))
    }

    /// The one that it was made for.
    pub fn robot(&self) -> Result<Option<String>> {
        Ok(self.0.query_row("SELECT identity FROM robot", [], |row| row.get(0)).optional()?)
    }

    pub fn ensure_it_is_for(&self, robot: &str) -> Result<()> {
        let other = self.robot()?.filter(|its| its != robot);
        other.map_or(Ok(()), |its| Err(anyhow!("the memory was made for a robot of {its}, and this one has {robot}")))
    }

    /// All or none. The first robot that is named becomes the file's.
    pub fn append(&mut self, robot: Option<&str>, attempts: &[Attempt]) -> Result<()> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction
            .execute("INSERT INTO robot SELECT ?1 WHERE ?1 NOT NULL AND NOT EXISTS (SELECT 1 FROM robot)", [robot])?;
        for Attempt { episode, stage, done, failure, lessons } in attempts {
            let row = params![episode, stage, serde_json::to_string(done)?, failure];
            transaction.execute("INSERT INTO attempts VALUES (NULL, ?1, ?2, ?3, ?4)", row)?;
            let number = transaction.last_insert_rowid();
            for lesson in lessons {
                let row = params![number, lesson.to_string(), serde_json::to_string(lesson)?];
                transaction.execute("INSERT INTO lessons VALUES (?1, ?2, ?3)", row)?;
            }
        }
        Ok(transaction.commit()?)
    }

    pub fn memory(&self) -> Result<Memory> {
        let mut attempts =
            self.0.prepare("SELECT number, episode, stage, done, failure FROM attempts ORDER BY number")?;
        let mut lessons = self.0.prepare("SELECT lesson FROM lessons WHERE attempt = ?1 ORDER BY rowid")?;
        let mut read = |(number, episode, stage, done, failure): (i64, String, String, String, Option<String>)| {
            let lesson = |json: rusqlite::Result<String>| {
                let lesson: Lesson = serde_json::from_str(&json?)?;
                lesson.check().map(|()| lesson).map_err(|why| anyhow!(why))
            };
            let lessons: Result<_> = lessons.query_map([number], |row| row.get(0))?.map(lesson).collect();
            let whole = lessons.and_then(|lessons| {
                Ok(Attempt { episode, stage, done: serde_json::from_str(&done)?, failure, lessons })
            });
            whole.with_context(|| format!("attempt {number} of Baton's memory is damaged"))
        };
        let rows = attempts.query_map([], |row| row.try_into())?;
        Ok(Memory { attempts: rows.map(|row| read(row?)).collect::<Result<_>>()? })
    }
}
