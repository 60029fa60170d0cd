//! A model's files, as transformers and peft write them, in a folder or on the hub.

mod hub;
mod weights;

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use hub::Hub;
pub use hub::is_hub_name;
use serde::de::DeserializeOwned;
use tokenizers::Tokenizer;
pub use weights::{Tensors, Weights};

pub struct Checkpoint {
    name: String,
    /// `None` for a folder.
    hub: Option<Hub>,
}

impl Checkpoint {
    /// A folder wins over a hub name.
    pub fn open(name: &str) -> Result<Self> {
        let path = Path::new(name);
        ensure!(!path.is_file(), "`{name}` is a file; name the folder that holds it");
        ensure!(path.is_dir() || is_hub_name(name), "`{name}` is neither a folder nor a hub name such as OWNER/MODEL");
        Ok(Self { name: name.into(), hub: (!path.is_dir()).then(|| Hub::new(name)).transpose()? })
    }

    pub fn hub_name(&self) -> Option<&str> {
        self.hub.as_ref().map(|_| self.name.as_str())
    }

    /// The first of these files that there is.
    pub fn find(&self, names: &[&str]) -> Result<PathBuf> {
        let found = match &self.hub {
            Some(hub) => hub.find(names)?,
            None => names.iter().map(|name| Path::new(&self.name).join(name)).find(|path| path.is_file()),
        };
        found.with_context(|| {
            let place = if self.hub.is_some() { "is no folder, and the hub's model of that name has" } else { "has" };
            format!("`{self}` {place} no {}; check the name, or download it whole", names.join(" or "))
        })
    }

    /// A file that the model need not have.
    pub fn find_optional(&self, name: &str) -> Result<Option<PathBuf>> {
        match &self.hub {
            Some(hub) => hub.find_optional(name),
            None => Ok(Some(Path::new(&self.name).join(name)).filter(|path| path.is_file())),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, names: &[&str]) -> Result<T> {
        read_json(&self.find(names)?)
    }

    /// `config.json`, if it is of one of these types.
    pub fn config(&self, types: &[&str]) -> Result<serde_json::Value> {
        let config: serde_json::Value = self.json(&["config.json"])?;
        let found = config["model_type"].as_str().unwrap_or("unnamed");
        if !types.contains(&found) {
            bail!("`{self}` is a model of the type `{found}`; name one of the type `{}`", types[0]);
        }
        ensure!(config["quantization_config"].is_null(), "`{self}` is quantised; name the model that it was made from");
        Ok(config)
    }

    pub fn tokenizer(&self) -> Result<Tokenizer> {
        let path = self.find(&["tokenizer.json"])?;
        let unreadable = |error| anyhow!("cannot read {}: {error}; download it again", path.display());
        let mut tokenizer = Tokenizer::from_file(&path).map_err(unreadable)?;
        // A saved tokenizer remembers how it was last called.
        tokenizer.with_padding(None).with_truncation(None).map_err(unreadable)?;
        Ok(tokenizer)
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).with_context(|| format!("cannot read {}", path.display()))
}

/// Refuses a configuration in which `part` does not go into `whole`, before anything divides by it.
pub fn ensure_divides((part_name, part): (&str, i64), (whole_name, whole): (&str, i64)) -> Result<()> {
    ensure!(
        part > 0 && whole > 0 && whole % part == 0,
        "config.json: {whole_name} ({whole}) must be a positive multiple of {part_name} ({part})"
    );
    Ok(())
}
