//! The Hugging Face hub, through the cache that its Python library uses too.

use std::{env, path::PathBuf};

use anyhow::{Result, bail};
use hf_hub::{
    Cache, CacheRepo,
    api::{
        Progress,
        sync::{ApiBuilder, ApiError, ApiRepo},
    },
};

/// Smaller files come too fast to report on.
const REPORTED_BYTES: usize = 1 << 20;

pub fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

pub struct Hub {
    name: String,
    cache: CacheRepo,
    remote: ApiRepo,
}

impl Hub {
    pub fn new(name: &str) -> Result<Self> {
        let setting = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let home = Cache::from_env();
        let token = setting("HF_TOKEN").or_else(|| home.token());
        let cache = setting("HF_HUB_CACHE").map_or(home, |folder| Cache::new(folder.into()));
        let api =
            ApiBuilder::from_env().with_cache_dir(cache.path().clone()).with_token(token).with_retries(3).build()?;
        Ok(Self { name: name.into(), cache: cache.model(name.into()), remote: api.model(name.into()) })
    }

    /// The cache is asked for every name before the hub is for any, so that a robot with no network starts.
    pub fn find(&self, files: &[&str]) -> Result<Option<PathBuf>> {
        let cached = files.iter().find_map(|file| self.cache.get(file)).map(Ok);
        cached.or_else(|| files.iter().find_map(|file| self.download(file).transpose())).transpose()
    }

    fn download(&self, file: &str) -> Result<Option<PathBuf>> {
        let name = &self.name;
        let error = match self.remote.download_with_progress(file, Log::default()) {
            Ok(path) => return Ok(Some(path)),
            Err(ApiError::RequestError(error)) => *error,
            Err(ApiError::LockAcquisition(_)) => bail!("another program is downloading `{name}`; let it finish"),
            Err(ApiError::MissingHeader(header)) => {
                bail!(
                    "the hub's mirror sends no `{header}` with {file}; fetch the model with `hf download {name}` first"
                )
            }
            Err(error) => bail!("cannot download {file} of `{name}`: {error}. Start again, and it goes on from there"),
        };
        match error {
            ureq::Error::Status(404, _) => Ok(None),
            ureq::Error::Status(status @ (401 | 403), _) => bail!(
                "`{name}` is no folder, and the hub refuses it ({status}): it is gated, private or misspelt. Accept its \
                 terms at https://huggingface.co/{name}, then set HF_TOKEN or run `hf auth login`"
            ),
            error => bail!(
                "{file} of `{name}` is not in the cache, and the hub cannot be reached ({error}). Connect once, or \
                 name a folder that holds the model"
            ),
        }
    }
}

/// A line for each tenth. A bar would not show under `ros2 launch`, where there is no terminal.
#[derive(Default)]
struct Log {
    file: String,
    size: usize,
    done: usize,
}

impl Progress for Log {
    fn init(&mut self, size: usize, file: &str) {
        *self = Self { file: file.into(), size, done: 0 };
    }

    fn update(&mut self, bytes: usize) {
        let tenths = |done: usize| 10 * done / self.size.max(1);
        if self.size >= REPORTED_BYTES && tenths(self.done + bytes) > tenths(self.done) {
            log::info!("downloading {}: {}0% of {} MB", self.file, tenths(self.done + bytes), self.size / 1_000_000);
        }
        self.done += bytes;
    }

    fn finish(&mut self) {}
}
