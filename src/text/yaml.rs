//! Strict YAML, with errors that give the file and the line.

use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny};

pub const NO_BREAK_SPACE: char = '\u{a0}';

/// A mistake in a file that a person wrote.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct FileError {
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TextFile {
    pub name: String,
    pub text: String,
}

impl TextFile {
    /// Text pasted from a web page or a chat has no-break spaces where it shows spaces.
    pub fn with_plain_spaces(&self) -> String {
        self.text.replace(NO_BREAK_SPACE, " ")
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        let text = self.with_plain_spaces();
        // Only a `Value` refuses a key that is given twice.
        let unambiguous = serde_yaml::from_str::<serde_yaml::Value>(&text);
        unambiguous.and_then(|_| serde_yaml::from_str(&text)).map_err(|error| self.error_of(&error))
    }

    pub fn error_of(&self, error: &serde_yaml::Error) -> FileError {
        let mut message = error.to_string();
        let line = error.location().map(|at| {
            message = message.replacen(&format!(" at line {} column {}", at.line(), at.column()), "", 1);
            at.line()
        });
        let culprit = line.and_then(|line| self.text.lines().nth(line.checked_sub(1)?));
        if culprit.is_some_and(|culprit| culprit.trim_start_matches([' ', NO_BREAK_SPACE]).starts_with('\t')) {
            message = "YAML does not allow tabs for indentation; use spaces".into();
        }
        FileError { file: self.name.clone(), line, message }
    }

    /// An error about the value at `path`, whose parts are keys or indices.
    pub fn error_at(&self, path: &[&str], message: impl fmt::Display) -> FileError {
        let stopped = StopAt(path).deserialize(serde_yaml::Deserializer::from_str(&self.with_plain_spaces())).err();
        let line = stopped.and_then(|error| error.location()).map(|at| at.line());
        let message = if path.is_empty() { message.to_string() } else { format!("{}: {message}", path.join(".")) };
        FileError { file: self.name.clone(), line, message }
    }
}

/// Walks down a path and fails at its end, as a failure is serde_yaml's only way to give a position.
struct StopAt<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for StopAt<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for StopAt<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the rest of the path")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        if let [wanted, rest @ ..] = self.0 {
            while let Some(key) = map.next_key::<String>()? {
                if key == *wanted {
                    return map.next_value_seed(StopAt(rest));
                }
                map.next_value::<IgnoredAny>()?;
            }
        }
        Err(de::Error::custom("here"))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if let [index, rest @ ..] = self.0 {
            for _ in 0..index.parse().unwrap_or(0) {
                items.next_element::<IgnoredAny>()?;
            }
            items.next_element_seed(StopAt(rest))?;
        }
        Err(de::Error::custom("here"))
    }
}
