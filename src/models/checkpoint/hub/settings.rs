//! The environment variables of Python's `huggingface_hub`, with its defaults.

use std::{env, fs, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use url::Url;

const ENDPOINT: &str = "https://huggingface.co";
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Settings {
    pub cache: PathBuf,
    pub endpoint: Url,
    pub token: Option<String>,
    pub is_offline: bool,
    /// How long the hub may be silent when asked about a file, and while it sends one.
    pub metadata_timeout: Duration,
    pub download_timeout: Duration,
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        let caches = path("XDG_CACHE_HOME").unwrap_or_else(|| expand_home("~/.cache"));
        let home = path("HF_HOME").unwrap_or_else(|| caches.join("huggingface"));
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        Ok(Self {
            cache: path("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")),
            endpoint: endpoint()?,
            token: token(path("HF_TOKEN_PATH").unwrap_or_else(|| home.join("token")))?,
            is_offline: ["1", "on", "yes", "true"].contains(&offline.as_str()),
            metadata_timeout: timeout("HF_HUB_ETAG_TIMEOUT")?,
            download_timeout: timeout("HF_HUB_DOWNLOAD_TIMEOUT")?,
        })
    }
}

/// An empty one counts as not set.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn path(name: &str) -> Option<PathBuf> {
    variable(name).as_deref().map(expand_home)
}

fn expand_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

fn endpoint() -> Result<Url> {
    let url = Url::parse(variable("HF_ENDPOINT").as_deref().unwrap_or(ENDPOINT)).ok();
    url.filter(|url| ["http", "https"].contains(&url.scheme()))
        .with_context(|| format!("HF_ENDPOINT must be an address such as {ENDPOINT}"))
}

fn token(file: PathBuf) -> Result<Option<String>> {
    let text = variable("HF_TOKEN").or_else(|| fs::read_to_string(&file).ok()).unwrap_or_default();
    let token = text.trim();
    // ureq would refuse such a header too, and quote it in its error.
    ensure!(token.bytes().all(|it| it.is_ascii_graphic()), "HF_TOKEN or {} holds more than a token", file.display());
    Ok((!token.is_empty()).then(|| token.to_owned()))
}

fn timeout(name: &str) -> Result<Duration> {
    let Some(text) = variable(name) else { return Ok(TIMEOUT) };
    let seconds: u32 = text.parse().ok().with_context(|| format!("{name} is `{text}`; give whole seconds"))?;
    Ok(if seconds == 0 { TIMEOUT } else { Duration::from_secs(seconds.into()) })
}
