//! The SQLite file: a log of attempts, to which whole attempts are only ever added.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gamma_baton::{SkillMemory, lesson::Attempt};
use gamma_storage::sqlite::Format;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::stored::{self, Stored, current};

const FILE: Format = Format { application_id: i32::from_be_bytes(*b"BATN"), migrations: stored::MIGRATIONS };

/// An attempt's `number`, `episode`, `stage`, `done` and `failure`.
type AttemptRow = (i64, String, String, String, Option<String>);

pub struct BatonStore {
    connection: Connection,
    /// A file that is only read is not migrated, and so may have an older format.
    format: u32,
}

impl BatonStore {
    /// Makes the file if there is none.
    pub fn open(path: &Path) -> Result<Self> {
        let connection = FILE.open(path).with_context(|| format!("cannot use {} as Baton's memory", path.display()))?;
        Ok(Self { connection, format: stored::FORMAT })
    }

    pub fn open_to_read(path: &Path) -> Result<Self> {
        ensure!(path.exists(), "there is no memory at {}; run `gamma baton explore` or `import`", path.display());
        let (connection, format) =
            FILE.open_to_read(path).with_context(|| format!("cannot read {} as Baton's memory", path.display()))?;
        Ok(Self { connection, format: format as u32 })
    }

    /// The robot that the memory was made for.
    pub fn robot(&self) -> Result<Option<String>> {
        Ok(self.connection.query_row("SELECT identity FROM robot", [], |row| row.get(0)).optional()?)
    }

    pub fn ensure_it_is_for(&self, robot: &str) -> Result<()> {
        match self.robot()? {
            Some(its) if its != robot => bail!("the memory was made for a robot of {its}, and this one has {robot}"),
            _ => Ok(()),
        }
    }

    /// Adds all the attempts or none. The first robot that is named becomes the file's.
    pub fn append(&mut self, robot: Option<&str>, attempts: &[Attempt]) -> Result<()> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction
            .execute("INSERT INTO robot SELECT ?1 WHERE ?1 NOT NULL AND NOT EXISTS (SELECT 1 FROM robot)", [robot])?;
        for attempt in attempts {
            let current::Attempt { episode, stage, done, failure, lessons } = Stored::store(attempt);
            let row = params![episode, stage, serde_json::to_string(&done)?, failure];
            transaction.execute("INSERT INTO attempts VALUES (NULL, ?1, ?2, ?3, ?4)", row)?;
            let number = transaction.last_insert_rowid();
            for (lesson, stored) in attempt.lessons.iter().zip(&lessons) {
                let row = params![number, lesson.to_string(), serde_json::to_string(stored)?];
                transaction.execute("INSERT INTO lessons VALUES (?1, ?2, ?3)", row)?;
            }
        }
        Ok(transaction.commit()?)
    }

    pub fn memory(&self) -> Result<SkillMemory> {
        let mut rows =
            self.connection.prepare("SELECT number, episode, stage, done, failure FROM attempts ORDER BY number")?;
        let mut attempts = vec![];
        for row in rows.query_map([], |row| AttemptRow::try_from(row))? {
            let row = row?;
            let number = row.0;
            attempts.push(self.attempt(row).with_context(|| format!("attempt {number} of Baton's memory is damaged"))?);
        }
        Ok(SkillMemory { attempts })
    }

    fn attempt(&self, (number, episode, stage, done, failure): AttemptRow) -> Result<Attempt> {
        let mut rows =
            self.connection.prepare_cached("SELECT lesson FROM lessons WHERE attempt = ?1 ORDER BY rowid")?;
        let mut lessons = vec![];
        for json in rows.query_map([number], |row| row.get::<_, String>(0))? {
            lessons.push(stored::read_lesson(self.format, &json?)?);
        }
        let attempt = current::Attempt { episode, stage, done: serde_json::from_str(&done)?, failure, lessons }.load();
        for lesson in &attempt.lessons {
            lesson.check().map_err(|why| anyhow!(why))?;
        }
        Ok(attempt)
    }
}
