//! The bank on disk. `docs/formats.md` describes the file.

use std::{fs, path::Path, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use gamma_memory::bank::{Bank, BankLine, chain_hash};
use rusqlite::{Connection, TransactionBehavior, params};

/// "GAMA".
const APPLICATION_ID: i32 = 0x4741_4D41;
const FORMAT_VERSION: i32 = 1;

const SCHEMA: &str = "
    CREATE TABLE episodes (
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
    CREATE TRIGGER lines_never_go BEFORE DELETE ON lines BEGIN SELECT RAISE(ABORT, 'the bank is append-only'); END;
";

pub struct BankStore(Connection);

impl BankStore {
    /// Makes the file if there is none. A file that is no bank is left untouched.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut connection = Connection::open(path)?;
            connection.busy_timeout(Duration::from_secs(5))?;
            prepare(&mut connection)?;
            connection.pragma_update(None, "journal_mode", "WAL")?;
            connection.pragma_update(None, "synchronous", "FULL")?;
            anyhow::Ok(Self(connection))
        };
        open().with_context(|| format!("cannot use {} as the bank", path.display()))
    }

    /// Returns once the tick's new lines are on disk.
    pub fn append(&mut self, instruction: &str, bank: &Bank) -> Result<()> {
        let (tick, lines) = (bank.tick(), bank.new_lines());
        // A quiet tick has nothing to lose, so it does not wait for the disk.
        self.0.pragma_update(None, "synchronous", if lines.is_empty() { "NORMAL" } else { "FULL" })?;
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction.execute(
            "INSERT INTO episodes VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET ticks = ?3",
            params![tick.episode, instruction, tick.seq + 1],
        )?;
        for line in lines {
            let row = params![tick.episode, line.index, line.seq, line.entry.to_json(), line.hash];
            transaction.execute("INSERT INTO lines VALUES (?1, ?2, ?3, ?4, ?5)", row)?;
        }
        Ok(transaction.commit()?)
    }

    /// An episode's lines, with their hash chain checked.
    pub fn lines(&self, episode: &str) -> Result<Vec<BankLine>> {
        let mut query =
            self.0.prepare("SELECT line_index, seq, entry, hash FROM lines WHERE episode = ?1 ORDER BY line_index")?;
        let mut lines: Vec<BankLine> = vec![];
        for row in query.query_map([episode], |row| <(u32, u32, String, String)>::try_from(row))? {
            let (index, seq, entry, hash) = row?;
            let expected = chain_hash(lines.last().map_or("", |line| &line.hash), index, seq, &entry);
            ensure!(
                hash == expected,
                "line {index} of episode {episode} does not fit its hash: the bank has been altered"
            );
            lines.push(BankLine { index, seq, entry: serde_json::from_str(&entry)?, hash });
        }
        Ok(lines)
    }
}

fn prepare(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let pragma = |name| transaction.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?, pragma("schema_version")?) {
        (APPLICATION_ID, FORMAT_VERSION, _) => return Ok(()),
        (APPLICATION_ID, version, _) => {
            bail!("it has format {version}, and this gamma reads {FORMAT_VERSION}; upgrade gamma")
        }
        (0, 0, 0) => transaction.execute_batch(SCHEMA)?,
        _ => bail!("it is another program's database; name a new file"),
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    Ok(transaction.commit()?)
}
