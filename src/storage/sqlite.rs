//! SQLite files that say whose they are and in which format.

use std::{fs, path::Path, time::Duration};

use anyhow::{Result, bail, ensure};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Format {
    pub application_id: i32,
    /// Each takes the file from the format of its index to the next.
    pub migrations: &'static [&'static str],
}

impl Format {
    /// Makes the file if there is none, and migrates an older one. Any other file is left untouched.
    pub fn open(&self, path: &Path) -> Result<Connection> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let due = &self.migrations[self.version_of(&transaction)?..];
        if !due.is_empty() {
            due.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
            transaction.pragma_update(None, "application_id", self.application_id)?;
            transaction.pragma_update(None, "user_version", self.migrations.len() as i32)?;
        }
        transaction.commit()?;
        Ok(connection)
    }

    /// With its version. It sees the file as it is now, whatever a writer adds later.
    pub fn open_to_read(&self, path: &Path) -> Result<(Connection, usize)> {
        let connection = Connection::open_with_flags(fs::canonicalize(path)?, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.execute_batch("BEGIN")?;
        let version = self.version_of(&connection)?;
        ensure!(version > 0, "it is empty");
        Ok((connection, version))
    }

    /// 0 for an empty file.
    fn version_of(&self, connection: &Connection) -> Result<usize> {
        let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        let (id, version, newest) =
            (pragma("application_id")?, pragma("user_version")? as usize, self.migrations.len());
        if id != self.application_id {
            ensure!(
                (id, version, pragma("schema_version")?) == (0, 0, 0),
                "it is another program's database; name another file"
            );
        } else if !(1..=newest).contains(&version) {
            bail!("it has format {version}, and this gamma reads up to {newest}; upgrade gamma");
        }
        Ok(version)
    }
}
