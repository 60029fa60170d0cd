//! The Hugging Face hub, through the cache that its Python library uses too.
//!
//! The cache is asked first, and all files come from the commit that it names. A download goes on from its last byte,
//! gives up after four tries in a row that bring nothing new, and enters the cache once its size and checksum are the
//! hub's. A cached file is checked on its first use, and again if its size or time changes. The files of a cache that
//! was copied without its symbolic links are not checked.

mod cache;
mod checksum;
mod download;
mod http;
mod metadata;
mod proxy;
mod receipt;
mod settings;

use std::{cell::OnceCell, path::PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use cache::{Cache, Commit, Entry};
use download::Download;
use http::{Client, Failure};
use metadata::{Answer, Metadata};
use settings::Settings;

const BRANCH: &str = "main";
/// Smaller files come too fast to report on.
const REPORTED_BYTES: u64 = 1 << 20;

pub fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

/// One model's files.
pub struct Hub {
    name: String,
    cache: Cache,
    client: Client,
    /// All files come from this commit: the one that the cache names or, if it names none, the hub's newest.
    commit: OnceCell<Commit>,
}

impl Hub {
    pub fn new(name: &str) -> Result<Self> {
        let settings = Settings::from_environment()?;
        let cache = Cache::new(&settings.cache, name);
        let commit = cache.pinned_commit().map(OnceCell::from).unwrap_or_default();
        Ok(Self { name: name.into(), cache, client: Client::new(settings, name), commit })
    }

    /// The cache is asked for every name before the hub is for any, so that a robot with no network starts.
    pub fn find(&self, files: &[&str]) -> Result<Option<PathBuf>> {
        let mut uncached = vec![];
        for &file in files {
            // A shard's name comes from the model's index, and becomes a path in the cache.
            ensure!(!["", ".", ".."].contains(&file) && !file.contains('/'), "`{file}` is no name of a model's file");
            match self.cache_entry(file)? {
                Entry::Sound(path) => return Ok(Some(path)),
                Entry::Damaged(path) => {
                    let damage = format!("{} is damaged", path.display());
                    log::warn!("{damage}, as it does not match its checksum. It is downloaded again");
                    return self.fetch(file, &damage);
                }
                Entry::NotOnHub => {}
                Entry::Unknown => uncached.push(file),
            }
        }
        for file in uncached {
            if let Some(path) = self.fetch(file, &format!("{file} of `{}` is not in the cache", self.name))? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// A robot with no network must start on a cached model that lacks this file. So if the cache knows nothing of it
    /// and the hub gives no answer, the model is taken to lack it. A damaged copy or a failed download is an error.
    pub fn find_optional(&self, file: &str) -> Result<Option<PathBuf>> {
        let is_unknown = matches!(self.cache_entry(file)?, Entry::Unknown);
        if is_unknown && metadata::ask(&self.client, self.revision(), file).is_err() {
            return Ok(None);
        }
        self.find(&[file])
    }

    fn cache_entry(&self, file: &str) -> Result<Entry> {
        self.commit.get().map_or(Ok(Entry::Unknown), |commit| self.cache.entry(commit, file))
    }

    fn revision(&self) -> &str {
        self.commit.get().map_or(BRANCH, Commit::as_str)
    }

    /// `None` if the model has no such file. `need` says why the cache will not do, for an error.
    fn fetch(&self, file: &str, need: &str) -> Result<Option<PathBuf>> {
        match metadata::ask(&self.client, self.revision(), file).map_err(|failure| self.explain(failure, need))? {
            Answer::Found(metadata) => {
                let stored = self.store(file, &metadata);
                stored.map(Some).with_context(|| format!("cannot download {file} of `{}`", self.name))
            }
            Answer::NoSuchFile(commit) => {
                if let Some(commit) = commit {
                    self.cache.note_absence(&commit, file);
                }
                Ok(None)
            }
        }
    }

    fn store(&self, file: &str, Metadata { commit, checksum, size }: &Metadata) -> Result<PathBuf> {
        if self.commit.get().is_none() {
            // Before the first byte, so that a start after an interruption goes on with this commit.
            self.cache.pin(commit)?;
        }
        let pinned = self.commit.get_or_init(|| commit.clone());
        ensure!(pinned == commit, "the hub was asked for commit {pinned}, and offers {commit}; {}", self.update_hint());

        let blob = self.cache.blob(checksum);
        let _lock = self.cache.lock(&blob, file)?;
        // Another commit may have the same file, or another program may have just fetched it.
        if !blob.is_sound(file)? {
            let partial = blob.partial();
            Download { client: &self.client, commit, file, size: *size, checksum, path: &partial }.run()?;
            blob.replace_with(&partial)?;
        }
        self.cache.link(commit, file, &blob)
    }

    fn explain(&self, failure: Failure, need: &str) -> anyhow::Error {
        let name = &self.name;
        match failure {
            Failure::Denied(status) => anyhow!(
                "`{name}` is no folder, and the hub refuses it ({status}): it is gated, private or misspelt. Accept its \
                 terms at https://huggingface.co/{name}, then set HF_TOKEN or run `hf auth login`"
            ),
            Failure::NoSuchRevision => anyhow!("{need}, and {failure}; {}", self.update_hint()),
            Failure::Unreachable(_) => anyhow!(
                "{need}, and the hub cannot be reached ({failure}). Connect once, or name a folder that holds the model"
            ),
            _ => anyhow!("{need}, and {failure}. Try again, or name a folder that holds the model"),
        }
    }

    fn update_hint(&self) -> String {
        format!("delete {} to take the newest commit", self.cache.reference().display())
    }
}
