//! The bank on disk. `docs/formats.md` describes the file.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use gamma_bank::{
    Bank,
    line::{BankLine, Entry, chain_hash},
};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::{sqlite::Format, stored::Storable};

const FORMAT: Format = Format { application_id: i32::from_be_bytes(*b"GAMA"), migrations: &MIGRATIONS };
const MIGRATIONS: [&str; 3] = [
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
    // Format 3 has more kinds of event, which an older gamma would take for damage.
    "",
];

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
            let connection = FORMAT.open(path)?;
            connection.pragma_update(None, "journal_mode", "WAL")?;
            connection.pragma_update(None, "synchronous", "FULL")?;
            anyhow::Ok(Self { connection, version: MIGRATIONS.len() })
        };
        open().with_context(|| format!("cannot use {} as the bank", path.display()))
    }

    /// The store sees the file as it is now, whatever a running bank adds later.
    pub fn open_to_read(path: &Path) -> Result<Self> {
        FORMAT
            .open_to_read(path)
            .map(|(connection, version)| Self { connection, version })
            .with_context(|| format!("cannot read {} as a bank", path.display()))
    }

    /// Returns once every line is on disk. Those that are there already, from before a restart, must be the same.
    pub fn append(&mut self, instruction: &str, bank: &Bank) -> Result<()> {
        let tick = bank.tick();
        let lines = bank.lines();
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
            let row = params![tick.episode, line.index, line.seq, line.entry.canonical_json(), line.hash];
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
        let mut query = self.connection.prepare(query)?;
        let mut lines = Vec::<BankLine>::new();
        for row in query.query_map([&episode.id], |row| Row::try_from(row))? {
            let Some(line) = row.ok().and_then(|row| next_line(&lines, row)) else {
                let damage = format!("line {} is changed, moved or missing", lines.len());
                return Ok(StoredLines { lines, damage: Some(damage) });
            };
            lines.push(line);
        }
        let miscount = format!("{} lines were written, and {} are there", episode.lines, lines.len());
        Ok(StoredLines { damage: (lines.len() != episode.lines as usize).then_some(miscount), lines })
    }
}

/// A line's index, `seq`, entry and hash.
type Row = (u32, u32, String, String);

/// The row as a line, if it follows `earlier` and its stored bytes fit its hash.
fn next_line(earlier: &[BankLine], (index, seq, entry, hash): Row) -> Option<BankLine> {
    let previous_hash = earlier.last().map_or("", |line| &line.hash);
    if index as usize != earlier.len() || hash != chain_hash(previous_hash, index, seq, &entry) {
        return None;
    }
    let entry = Entry::load(serde_json::from_str(&entry).ok()?).ok()?;
    Some(BankLine { index, seq, entry, hash })
}
