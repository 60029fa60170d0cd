//! A corpus on disk: its conditions, and a file for each episode in `train` or `val`.

use std::{
    collections::HashSet,
    fmt,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use gamma_agents::corpus::Record;
use gamma_back_ends::conditions::{self, Conditions};
use tempfile::TempPath;

use super::episode::Episode;

pub const SPLITS: [&str; 2] = ["train", "val"];

#[derive(Args)]
pub struct Splitting {
    /// Hold out this many of every 100 episodes, chosen by their bags' bytes
    #[arg(long, value_name = "PER_CENT", default_value_t = 10, value_parser = clap::value_parser!(u8).range(..=100))]
    val: u8,
}

impl Splitting {
    /// No other episode has a say, so jobs that never meet agree.
    pub fn of(&self, episode: &Episode) -> &'static str {
        let lot = u64::from_str_radix(&episode.id, 16).unwrap_or_default() % 100;
        SPLITS[usize::from(lot < self.val.into())]
    }
}

#[derive(Debug)]
pub struct CannotWrite(PathBuf);

impl fmt::Display for CannotWrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot write to {}", self.0.display())
    }
}

pub struct Folder(PathBuf);

impl Folder {
    pub fn at(path: &Path) -> Self {
        Self(path.into())
    }

    /// Records that were made under other conditions do not mix.
    pub fn check(&self, conditions: &Conditions) -> Result<()> {
        let file = Some(self.0.join(conditions::FILE)).filter(|file| file.exists());
        match file.as_deref().map(Conditions::read).transpose()?.and_then(|its| its.differences_from(conditions)) {
            Some(differences) => bail!("{} was made with {differences}; name a new folder", self.0.display()),
            None => Ok(()),
        }
    }

    pub fn files(&self, split: &str) -> Result<Vec<PathBuf>> {
        let folder = self.0.join(split);
        if !folder.exists() {
            return Ok(vec![]);
        }
        let entries = fs::read_dir(&folder).with_context(|| format!("cannot list {}", folder.display()))?;
        let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        let is_hidden = |path: &Path| path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        files.retain(|path| path.extension().is_some_and(|it| it == "jsonl") && !is_hidden(path));
        files.sort();
        Ok(files)
    }

    pub fn held_out(&self) -> Result<HashSet<String>> {
        let ids: HashSet<String> = self.files(SPLITS[1])?.iter().map(|file| id_of(file)).collect();
        ensure!(!ids.is_empty(), "{} has no episode in `val`", self.0.display());
        Ok(ids)
    }

    /// Whether it has this episode, from after the last change of its reference.
    pub fn is_up_to_date(&self, episode: &Episode) -> bool {
        let changed = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        self.file_of(episode).is_some_and(|file| changed(&file) >= changed(&episode.reference_file))
    }

    /// Under any name, and in either split.
    fn file_of(&self, episode: &Episode) -> Option<PathBuf> {
        SPLITS.iter().flat_map(|split| self.files(split).unwrap_or_default()).find(|file| id_of(file) == episode.id)
    }

    pub fn begin(&self, episode: &Episode, conditions: &Conditions) -> Result<Unfinished> {
        let unfinished = self.0.join(".unfinished");
        let (name, earlier) =
            (format!("{}-{}.jsonl", episode.name.trim_start_matches('.'), episode.id), self.file_of(episode));
        let begin = || {
            fs::create_dir_all(&unfinished)?;
            // A killed job's is written over by the next.
            let path = unfinished.join(&episode.id);
            if !self.0.join(conditions::FILE).exists() {
                fs::write(&path, serde_json::to_string_pretty(conditions)?)?;
                fs::rename(&path, self.0.join(conditions::FILE))?;
            }
            let file = BufWriter::new(File::create(&path)?);
            io::Result::Ok(Unfinished {
                file,
                path: TempPath::try_from_path(path)?,
                folder: self.0.clone(),
                name,
                earlier,
            })
        };
        begin().context(CannotWrite(self.0.clone()))
    }
}

pub fn id_of(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().rsplit('-').next().unwrap_or_default().into()
}

/// An episode's file, which joins the corpus only whole.
pub struct Unfinished {
    file: BufWriter<File>,
    path: TempPath,
    folder: PathBuf,
    name: String,
    /// The file that it replaces. An episode never changes its split.
    earlier: Option<PathBuf>,
}

impl Unfinished {
    pub fn write(&mut self, record: &Record) -> Result<()> {
        writeln!(self.file, "{}", serde_json::to_string(record)?).with_context(|| CannotWrite(self.folder.clone()))
    }

    pub fn finish(mut self, split: &str) -> Result<()> {
        let synced =
            self.file.flush().and_then(|()| self.file.get_ref().sync_all()).and_then(|()| self.path.metadata());
        ensure!(synced.context(CannotWrite(self.folder.clone()))?.len() > 0, "it gives no record");
        let file = self.earlier.unwrap_or(self.folder.join(split).join(self.name));
        let moved = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| Ok(self.path.persist(&file)?));
        moved.context(CannotWrite(self.folder))
    }
}
