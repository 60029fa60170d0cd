//! A parameter file as rcl reads it. Unlike plain YAML, it may repeat a key, and it may have several documents.

use std::{fmt, sync::Arc};

use anyhow::{Result, bail};
use gamma_text::yaml::{NO_BREAK_SPACE, TextFile};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny};
use serde_yaml::Value;

const PARAMETERS_KEY: &str = "ros__parameters";
const SHAPE: &str = "parameters go under a node's name and `ros__parameters:`, as in params/gamma.yaml";

pub struct Entry {
    /// The node's name, with the namespaces above it.
    pub node: String,
    /// The keys of nested maps are joined by dots.
    pub name: String,
    pub value: Value,
    pub place: Place,
}

/// The file, and how many of its values come before this one. Its line is looked for only when it is shown.
#[derive(Clone)]
pub struct Place(Arc<TextFile>, usize);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}", self.0.name, self.line())
    }
}

impl Place {
    /// A failure is serde_yaml's only way to give a position.
    fn line(&self) -> usize {
        let stopped = walk(&self.0, Some(self.1)).err();
        stopped.and_then(|error| error.location()).map_or(1, |at| at.line())
    }

    fn is_left_blank(&self) -> bool {
        let line = self.0.text.lines().nth(self.line() - 1).unwrap_or_default();
        !["null", "Null", "NULL", "~"].iter().any(|word| line.split('#').next().is_some_and(|code| code.contains(word)))
    }
}

/// Later entries win. rcl reads the file too, so what it would refuse is refused here first, with the cause.
pub fn read(file: TextFile) -> Result<Vec<Entry>> {
    let is_pasted = |line: &str| line.split('#').next().is_some_and(|code| code.contains(NO_BREAK_SPACE));
    if let Some(at) = file.text.lines().position(is_pasted) {
        bail!("{}, line {}: ROS cannot read a no-break space; type the line's spaces anew", file.name, at + 1);
    }
    let leaves = walk(&file, None).map_err(|error| file.error_of(&error))?;
    let (file, mut entries) = (Arc::new(file), vec![]);
    for (count, (keys, value)) in leaves.into_iter().enumerate() {
        let place = Place(Arc::clone(&file), count);
        let (node, name) = match keys.iter().position(|key| key == PARAMETERS_KEY) {
            Some(at) if at > 0 && at + 1 < keys.len() => (keys[..at].join("/"), keys[at + 1..].join(".")),
            // A file with nothing in it but comments.
            _ if keys.is_empty() && value.is_null() => continue,
            _ => bail!("{place}: {SHAPE}"),
        };
        if value.is_null() && place.is_left_blank() {
            bail!("{place}: `{name}` has no value; write \"\" for none");
        }
        entries.push(Entry { node, name, value, place });
    }
    Ok(entries)
}

/// A value that is no map, and the keys that lead to it.
type Leaf = (Vec<String>, Value);

/// It fails at the leaf with the number `stop`.
fn walk(file: &TextFile, stop: Option<usize>) -> serde_yaml::Result<Vec<Leaf>> {
    let mut walk = Walk { keys: vec![], leaves: vec![], stop };
    for document in serde_yaml::Deserializer::from_str(&file.text) {
        (&mut walk).deserialize(document)?;
    }
    Ok(walk.leaves)
}

struct Walk {
    keys: Vec<String>,
    leaves: Vec<Leaf>,
    stop: Option<usize>,
}

impl Walk {
    fn add<E: de::Error>(&mut self, value: impl Into<Value>) -> Result<(), E> {
        if self.stop == Some(self.leaves.len()) {
            return Err(E::custom("here"));
        }
        self.leaves.push((self.keys.clone(), value.into()));
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for &mut Walk {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map, a list or a plain value")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key()? {
            self.keys.push(key);
            map.next_value_seed(&mut *self)?;
            self.keys.pop();
        }
        Ok(())
    }

    /// No parameter of gamma's is a list, so its items do not matter.
    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element::<IgnoredAny>()?.is_some() {}
        self.add(Value::Sequence(vec![]))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.add(text)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<(), E> {
        self.add(flag)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.add(number)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.add(number)
    }

    /// Such as a camera's serial number.
    fn visit_u128<E: de::Error>(self, number: u128) -> Result<(), E> {
        self.add(number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.add(number)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.add(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.add(Value::Null)
    }
}
