//! A pack's digest. It rests on the files alone, so a record's pack has one even if today's rules would refuse it.
//!
//! Records hold digests, so the bytes below must never change. `docs/formats.md` defines them.

use gamma_text::yaml::{FileError, TextFile};
use serde_yaml::Value;
use sha2::{Digest, Sha256};

pub const SPEC_FILE: &str = "pack.yaml";
const DIGEST_BYTES: usize = 8;

/// What a digest covers. Two hosts hold the same pack even if one has saved it with other line ends or indents, or
/// with other comments in `pack.yaml`.
pub struct Contents<'a> {
    pub spec: Value,
    /// The text of each task's script, in the order of the tasks.
    pub scripts: Vec<&'a str>,
}

impl<'a> Contents<'a> {
    pub fn of(files: &'a [TextFile]) -> Result<Self, FileError> {
        let spec: Value = find(files, SPEC_FILE)?.parse()?;
        let tasks = spec.get("tasks").and_then(Value::as_sequence).into_iter().flatten();
        let names = tasks.filter_map(|task| task.get("script")?.as_str());
        let scripts = names.map(|name| Ok(find(files, name)?.text.as_str())).collect::<Result<_, _>>()?;
        Ok(Self { spec, scripts })
    }

    pub fn digest(&self) -> String {
        let mut digest = Sha256::new();
        add_value(&mut digest, &self.spec);
        for script in &self.scripts {
            add_token(&mut digest, 'p', &script.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        hex::encode(&digest.finalize()[..DIGEST_BYTES])
    }
}

pub(crate) fn find<'a>(files: &'a [TextFile], name: &str) -> Result<&'a TextFile, FileError> {
    let missing = || FileError { file: "the pack".into(), line: None, message: format!("there is no {name}") };
    files.iter().find(|file| file.name == name).ok_or_else(missing)
}

fn add_value(digest: &mut Sha256, value: &Value) {
    match value {
        Value::Null => add_token(digest, 'n', ""),
        Value::Bool(truth) => add_token(digest, 'b', if *truth { "1" } else { "0" }),
        // So `1` and `1.0` are one number, as they are to the pack.
        Value::Number(number) => {
            add_token(digest, 'f', &format!("{:016x}", number.as_f64().unwrap_or_default().to_bits()))
        }
        Value::String(text) => add_token(digest, 's', text),
        Value::Sequence(items) => {
            add_token(digest, 'l', &items.len().to_string());
            for item in items {
                add_value(digest, item);
            }
        }
        Value::Mapping(pairs) => {
            add_token(digest, 'm', &pairs.len().to_string());
            for (key, value) in pairs {
                add_value(digest, key);
                add_value(digest, value);
            }
        }
        Value::Tagged(tagged) => {
            add_token(digest, 't', &tagged.tag.to_string());
            add_value(digest, &tagged.value);
        }
    }
}

/// The length keeps one token from running into the next.
fn add_token(digest: &mut Sha256, kind: char, text: &str) {
    digest.update(format!("{kind}{}:{text}", text.len()));
}
