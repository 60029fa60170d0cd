//! A short name for the policy that served a run. Two policies that the record tells apart never share one.

use gamma_storage::setup::{POLICY_METADATA, POLICY_NAME, POLICY_URL, Setup};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

/// Longer metadata is cut, and ends with a digest of it all.
const MAX_METADATA_CHARS: usize = 48;

/// The executor's `policy_name` and the server's metadata or, with neither, the server's address. `None` with no executor.
pub fn policy_of(setups: &[Setup]) -> Option<String> {
    let executors = || setups.iter().rev().filter(|setup| setup.node == "executor");
    let last = executors().next()?;
    let name = last.parameter(POLICY_NAME).unwrap_or_default().trim();
    let metadata = executors().flat_map(|setup| &setup.models).find(|model| model.name == POLICY_METADATA);
    let metadata = metadata.map_or(String::new(), |json| in_short(&json.value));
    match (name, metadata.as_str()) {
        ("", "") => last.parameter(POLICY_URL).map(String::from),
        (only, "") | ("", only) => Some(only.into()),
        _ => Some(format!("{name} ({metadata})")),
    }
}

fn in_short(json: &str) -> String {
    let mut entries: Vec<(String, Value)> = serde_json::from_str::<Map<_, _>>(json).into_iter().flatten().collect();
    // A name or a path says more than a reset pose does.
    entries.sort_by_key(|(_, value)| !value.is_string());
    let entry = |(key, value): &(String, Value)| match value {
        Value::String(text) => format!("{key}={text}"),
        other => format!("{key}={other}"),
    };
    let whole = entries.iter().map(entry).collect::<Vec<_>>().join(" ");
    if whole.chars().count() <= MAX_METADATA_CHARS {
        return whole;
    }
    // A checkpoint's path differs from the next at its end.
    let first: Vec<char> = entries.first().map(entry).unwrap_or_default().chars().collect();
    let end: String = first[first.len().saturating_sub(MAX_METADATA_CHARS)..].iter().collect();
    let cut = if first.len() > MAX_METADATA_CHARS { "…" } else { "" };
    format!("{cut}{end} #{:.6}", format!("{:x}", Sha256::digest(json)))
}
