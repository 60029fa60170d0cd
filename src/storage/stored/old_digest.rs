//! A pack's digest as formats 1 and 2 have it. It is only ever checked, and never written.
//!
//! Its bytes were those that serde_yaml 0.9 prints for `{:?}`. They are spelt out here, so that they outlive that library.

use gamma_tasks::digest::Contents;
use serde_yaml::Value;
use sha2::{Digest, Sha256};

pub fn of(pack: &Contents) -> String {
    let mut digest = Sha256::new_with_prefix(printed(&pack.spec));
    for word in pack.scripts.iter().flat_map(|script| script.split_whitespace()) {
        digest.update(word);
    }
    hex::encode(&digest.finalize()[..8])
}

fn printed(value: &Value) -> String {
    match value {
        Value::Null => "Null".into(),
        Value::Bool(truth) => format!("Bool({truth})"),
        Value::Number(number) => format!("Number({number})"),
        Value::String(text) => format!("String({text:?})"),
        Value::Sequence(items) => format!("Sequence [{}]", items.iter().map(printed).collect::<Vec<_>>().join(", ")),
        Value::Mapping(pairs) => {
            let pairs = pairs.iter().map(|(key, value)| format!("{}: {}", printed_key(key), printed(value)));
            format!("Mapping {{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        Value::Tagged(tagged) => format!("TaggedValue {{ tag: {}, value: {} }}", tagged.tag, printed(&tagged.value)),
    }
}

fn printed_key(key: &Value) -> String {
    match key {
        Value::Bool(truth) => truth.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => format!("{text:?}"),
        _ => printed(key),
    }
}
