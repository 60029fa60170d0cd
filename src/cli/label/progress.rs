//! The labels so far. They are kept beside the copy's place, where every job of an array finds them, until the copy is
//! written whole.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use gamma_lerobot::copy::Labels;
use gamma_storage::files::{self, MEGABYTE};
use rustix::fs::{FlockOperation, flock};
use tempfile::TempDir;

/// In the copy.
const LABELS_FILE: &str = "meta/gamma/episodes.jsonl";
/// In the copy, and in the folder of an unfinished one.
const CONDITIONS_FILE: &str = "meta/gamma/conditions.json";
const LOCK_FILE: &str = "gamma.lock";

/// All that decides the labels. Those that were made under other conditions do not mix.
pub type Conditions = BTreeMap<String, String>;

pub struct Progress {
    copy: PathBuf,
    folder: PathBuf,
    conditions: Conditions,
}

impl Progress {
    pub fn open(copy: &Path, conditions: Conditions) -> Result<Self> {
        let name = copy.file_name().context("--out needs a new folder's name")?.to_string_lossy();
        let progress =
            Self { copy: copy.into(), folder: copy.with_file_name(format!("{name}.unfinished")), conditions };
        // The folder is removed in the end, so it must be gamma's own.
        let held = files::list(&progress.folder).unwrap_or_default();
        let is_ours = held.is_empty() || held.contains(&progress.folder.join(LOCK_FILE));
        ensure!(is_ours, "{} exists, and is not gamma's; name another --out", progress.folder.display());
        // In this order, as another job may finish the copy at any moment.
        if let Err(exists) = files::ensure_absent(copy) {
            ensure!(progress.has_its_copy(), exists);
            progress.check(copy)?;
            return Ok(progress);
        }
        let _lock = progress.lock()?;
        if !progress.folder.join(CONDITIONS_FILE).exists() {
            progress.write_conditions(&progress.folder)?;
        }
        progress.check(&progress.folder)?;
        Ok(progress)
    }

    pub fn has_its_copy(&self) -> bool {
        self.copy.join(CONDITIONS_FILE).exists()
    }

    pub fn has(&self, episode: u64) -> bool {
        self.file_of(episode).exists() || self.has_its_copy()
    }

    pub fn keep(&self, labels: &Labels) -> Result<()> {
        // Two jobs may have been given the same shard.
        let _lock = self.lock()?;
        files::replace_file(&self.file_of(labels.episode_index), &serde_json::to_vec(labels)?)
    }

    pub fn labels(&self, episode: u64) -> Result<Labels> {
        ensure!(
            self.has(episode),
            "the data set has frames of an episode {episode} that it does not list, as when a recording was cut off"
        );
        Ok(serde_json::from_slice(&files::read_bytes(&self.file_of(episode), 64 * MEGABYTE)?)?)
    }

    /// Has `write` make the copy, if every episode is labelled and no other job has made it. Gives how many are not.
    pub fn finish<I: Iterator<Item = Result<u64>>>(
        &self,
        episodes: impl Fn() -> Result<I>,
        write: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<u64> {
        if self.has_its_copy() && !self.folder.exists() {
            return Ok(0);
        }
        let _lock = self.lock()?;
        if !self.has_its_copy() {
            let lacking =
                episodes()?.try_fold(0, |count, episode| anyhow::Ok(count + u64::from(!self.has(episode?))))?;
            if lacking > 0 {
                return Ok(lacking);
            }
            self.write_copy(episodes()?, write)?;
        }
        self.clear_away();
        Ok(0)
    }

    fn write_copy(
        &self,
        episodes: impl Iterator<Item = Result<u64>>,
        write: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        // What a job that was killed has left of it is written anew.
        let draft = self.folder.join("copy");
        if draft.exists() {
            fs::remove_dir_all(&draft).with_context(|| format!("cannot remove {}", draft.display()))?;
        }
        self.write_conditions(&draft)?;
        files::create_with(&draft.join(LABELS_FILE), |file| {
            episodes
                .into_iter()
                .try_for_each(|it| Ok(writeln!(file, "{}", serde_json::to_string(&self.labels(it?)?)?)?))
        })?;
        write(&draft)?;
        fs::rename(draft, &self.copy).with_context(|| format!("cannot create {}", self.copy.display()))
    }

    /// The folder goes in one move, so that a job that starts now finds all of it or none. It is only litter by now, so
    /// a failure does not matter.
    fn clear_away(&self) {
        if let Ok(litter) = TempDir::with_prefix_in(".litter-", self.folder.parent().unwrap_or(&self.folder)) {
            let _ = fs::rename(&self.folder, litter.path().join("labels"));
        }
    }

    fn file_of(&self, episode: u64) -> PathBuf {
        self.folder.join(format!("episodes/{episode}.json"))
    }

    /// It waits for any other job, and lasts until the file is dropped.
    fn lock(&self) -> Result<File> {
        let lock = || {
            fs::create_dir_all(&self.folder)?;
            let file = File::create(self.folder.join(LOCK_FILE))?;
            flock(&file, FlockOperation::LockExclusive)?;
            anyhow::Ok(file)
        };
        lock().with_context(|| format!("cannot write in {}", self.folder.display()))
    }

    fn write_conditions(&self, folder: &Path) -> Result<()> {
        files::replace_file(&folder.join(CONDITIONS_FILE), &serde_json::to_vec_pretty(&self.conditions)?)
    }

    fn check(&self, folder: &Path) -> Result<()> {
        let its: Conditions = serde_json::from_slice(&files::read_bytes(&folder.join(CONDITIONS_FILE), MEGABYTE)?)?;
        match self.conditions.iter().find(|(name, value)| its.get(*name) != Some(value)) {
            Some((name, _)) => {
                bail!("{} was made with another {name}; remove it, or name a new --out", folder.display())
            }
            None => Ok(()),
        }
    }
}

pub fn labels_in(copy: &Path) -> Result<impl Iterator<Item = Result<Labels>>> {
    let path = copy.join(LABELS_FILE);
    let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(BufReader::new(file).lines().map(|line| Ok(serde_json::from_str(&line?)?)))
}
