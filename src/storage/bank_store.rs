//! The bank on disk. `docs/formats.md` describes the file.

use std::{fs, path::Path, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use gamma_memory::bank::{Bank, BankLine, chain_hash};
use rusqlite::{Connection, OpenFlags, OptionalExtension, TransactionBehavior, params};

/// "GAMA".
const APPLICATION_ID: i32 = 0x4741_4D41;
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// Each takes the file from the format of its index to the next.
const MIGRATIONS: [&str; 2] = [
    "CREATE TABLE episodes (
        id TEXT PRIMARY KEY,
        instruction TEXT NOT NULL,
        ticks INTEGER NOT NULL
    );
    CREATE TABLE lines (
        episode TEXT NOT NULL REFERENCES episodes,
        line_index INTEGER NOT NULL,
        seq INTEGER NOT NULL,
        entry TEXT NOT NULL,
        hash TEXT NOT NULL,
        PRIMARY KEY (episode, line_index)
    );
    CREATE TRIGGER lines_never_change BEFORE UPDATE ON lines BEGIN SELECT RAISE(ABORT, 'the bank is append-only'); END;
    CREATE TRIGGER lines_never_go BEFORE DELETE ON lines BEGIN SELECT RAISE(ABORT, 'the bank is append-only'); END;",
    // A hash chain does not show that its end is missing.
    "ALTER TABLE episodes ADD COLUMN lines INTEGER NOT NULL DEFAULT 0;
    UPDATE episodes SET lines = (SELECT count(*) FROM lines WHERE episode = id);",
];
const FORMAT_VERSION: usize = MIGRATIONS.len();

pub struct BankStore {
    connection: Connection,
    version: usize,
}

pub struct StoredEpisode {
    pub id: String,
    pub instruction: String,
    pub ticks: u32,
    /// How many were written.
    pub lines: u32,
}

/// An episode's lines, up to the first that is not as it was written.
pub struct StoredLines {
    pub lines: Vec<BankLine>,
    pub damage: Option<String>,
}

impl BankStore {
    /// Makes the file if there is none, and migrates an older one. Any other file is left untouched.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut connection = Connection::open(path)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            migrate(&mut connection)?;
            connection.pragma_update(None, "journal_mode", "WAL")?;
            connection.pragma_update(None, "synchronous", "FULL")?;
            anyhow::Ok(Self { connection, version: FORMAT_VERSION })
        };
        open().with_context(|| format!("cannot use {} as the bank", path.display()))
    }

    /// It sees the file as it is now, whatever a running bank adds later.
    pub fn open_to_read(path: &Path) -> Result<Self> {
        let open = || {
            let connection = Connection::open_with_flags(fs::canonicalize(path)?, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.execute_batch("BEGIN")?;
            let version = format_of(&connection)?;
            ensure!(version > 0, "it is empty");
            Ok(Self { connection, version })
        };
        open().with_context(|| format!("cannot read {} as a bank", path.display()))
    }

    /// Returns once every line is on disk. Those that are there already, from before a restart, must be the same.
    pub fn append(&mut self, instruction: &str, bank: &Bank) -> Result<()> {
        let (tick, lines) = (bank.tick(), bank.lines());
        // A quiet tick has nothing to lose, so it does not wait for the disk.
        let patience = if bank.new_lines().is_empty() { "NORMAL" } else { "FULL" };
        self.connection.pragma_update(None, "synchronous", patience)?;
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let last = "SELECT line_index, hash FROM lines WHERE episode = ?1 AND line_index < ?2 ORDER BY line_index DESC";
        let last = transaction
            .query_row(last, params![tick.episode, lines.len() as u32], |row| <(u32, String)>::try_from(row));
        let stored = match last.optional()? {
            Some((index, hash)) => {
                ensure!(lines[index as usize].hash == hash, "the file has another line {index} of this episode");
                index as usize + 1
            }
            None => 0,
        };
        transaction.execute(
            "INSERT INTO episodes VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (id) DO UPDATE SET ticks = max(ticks, ?3), lines = max(lines, ?4)",
            params![tick.episode, instruction, tick.seq + 1, lines.len() as u32],
        )?;
        for line in &lines[stored..] {
            let row = params![tick.episode, line.index, line.seq, line.entry.to_json(), line.hash];
            transaction.execute("INSERT INTO lines VALUES (?1, ?2, ?3, ?4, ?5)", row)?;
        }
        Ok(transaction.commit()?)
    }

    /// Oldest first.
    pub fn episodes(&self) -> Result<Vec<StoredEpisode>> {
        let count = if self.version == 1 { "(SELECT count(*) FROM lines WHERE episode = id)" } else { "lines" };
        let mut query =
            self.connection.prepare(&format!("SELECT id, instruction, ticks, {count} FROM episodes ORDER BY rowid"))?;
        let episodes = query.query_map([], |row| {
            row.try_into().map(|(id, instruction, ticks, lines)| StoredEpisode { id, instruction, ticks, lines })
        })?;
        Ok(episodes.collect::<Result<_, _>>()?)
    }

    /// The ids of episodes that have lines and are not listed.
    pub fn orphans(&self) -> Result<Vec<String>> {
        let mut query = self.connection.prepare("SELECT episode FROM lines EXCEPT SELECT id FROM episodes")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn lines(&self, episode: &StoredEpisode) -> Result<StoredLines> {
        let query = "SELECT line_index, seq, entry, hash FROM lines WHERE episode = ?1 ORDER BY line_index";
        let (mut query, mut lines) = (self.connection.prepare(query)?, Vec::<BankLine>::new());
        for row in query.query_map([&episode.id], |row| <(u32, u32, String, String)>::try_from(row))? {
            let (place, previous_hash) = (lines.len() as u32, lines.last().map_or("", |line| &line.hash));
            let fitting = row.ok().filter(|(index, seq, entry, hash)| {
                *index == place && *hash == chain_hash(previous_hash, place, *seq, entry)
            });
            let line = fitting.and_then(|(index, seq, entry, hash)| {
                Some(BankLine { index, seq, entry: serde_json::from_str(&entry).ok()?, hash })
            });
            match line {
                Some(line) => lines.push(line),
                None => {
                    return Ok(StoredLines {
                        lines,
                        damage: Some(format!("line {place} is changed, moved or missing")),
                    });
                }
            }
        }
        let miscount = format!("{} lines were written, and {} are there", episode.lines, lines.len());
        Ok(StoredLines { damage: (lines.len() != episode.lines as usize).then_some(miscount), lines })
    }
}

/// 0 for an empty file.
fn format_of(connection: &Connection) -> Result<usize> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")? as usize, pragma("schema_version")?) {
        (APPLICATION_ID, version @ 1..=FORMAT_VERSION, _) => Ok(version),
        (APPLICATION_ID, version, _) => {
            bail!("it has format {version}, and this gamma reads up to {FORMAT_VERSION}; upgrade gamma")
        }
        (0, 0, 0) => Ok(0),
        _ => bail!("it is another program's database; name another file"),
    }
}

fn migrate(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let due = &MIGRATIONS[format_of(&transaction)?..];
    if !due.is_empty() {
        due.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT_VERSION as i32)?;
    }
    Ok(transaction.commit()?)
}
