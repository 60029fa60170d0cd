//! A pack with some values changed, for a what-if.

use anyhow::{Context, Result, bail};
use gamma_tasks::pack::Pack;
use serde_yaml::Value;

/// Each change is `KEY.KEY=VALUE`, where a key may be a place in a list, and the value is YAML.
pub fn of(pack: &Pack, changes: &[String]) -> Result<Pack> {
    let mut files = pack.files().to_vec();
    let mut hints = String::new();
    if !changes.is_empty()
        && let Some(file) = files.first_mut()
    {
        let mut spec: Value = file.parse()?;
        for change in changes {
            if let Some(key) = apply(&mut spec, change).with_context(|| format!("--set {change}"))? {
                hints.push_str(&format!("; its pack.yaml had no `{key}`"));
            }
        }
        file.text = serde_yaml::to_string(&spec)?;
    }
    // The line would be that of a file that nobody has seen.
    Pack::from_files(&files).map_err(|error| anyhow::anyhow!("the changed pack is refused: {}{hints}", error.message))
}

/// Gives the first key that had to be added.
fn apply<'a>(mut place: &mut Value, change: &'a str) -> Result<Option<&'a str>> {
    let mut added = None;
    let (path, value) = change.split_once('=').context("give KEY=VALUE, such as detector.min_score=0.5")?;
    for key in path.split('.').map(str::trim) {
        place = match place {
            Value::Sequence(items) => {
                let count = items.len();
                let item = key.parse().ok().and_then(|at: usize| items.get_mut(at));
                item.with_context(|| format!("`{key}` is no place in a list of {count}; count from 0"))?
            }
            Value::Mapping(_) | Value::Null => {
                if place.get(key).is_none() {
                    added.get_or_insert(key);
                }
                &mut place[key]
            }
            _ => bail!("`{key}` comes after a value that has no keys"),
        };
    }
    *place = serde_yaml::from_str(value)?;
    Ok(added)
}
