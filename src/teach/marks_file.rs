//! A marks file, as a user writes it, as the page sends it, and as a pack keeps it.

use anyhow::{Context, Result, bail};
use gamma_text::yaml::TextFile;
use gamma_world::classes::Role;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Left, top, right and bottom, in the source's own pixels.
pub type Edges = [f64; 4];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mark {
    pub name: String,
    pub role: Role,
    /// In the source's own seconds.
    pub time: f64,
    /// `null` says that the thing is out of view from here on. The key must be there all the same.
    #[serde(rename = "box", deserialize_with = "Option::deserialize")]
    pub edges: Option<Edges>,
    /// Marks with one name and one number are of one thing. A mark with no number is a thing of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thing: Option<u32>,
    /// How many of the class there are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// Whether the class is a person's hand, and not the robot's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub person: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorkArea {
    /// Each corner's x and y, in the source's own pixels.
    #[serde(rename = "work_area")]
    pub corners: Vec<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarksFile {
    pub marks: Vec<Mark>,
    pub work_area: Option<WorkArea>,
}

impl MarksFile {
    pub fn parse(file: &TextFile) -> Result<Self> {
        let entries: Vec<Value> = serde_json::from_str(&file.with_plain_spaces()).context("it is no JSON list")?;
        let mut parsed = Self::default();
        for (number, mut entry) in (1..).zip(entries) {
            if let Some(Value::String(role)) = entry.get_mut("role") {
                *role = role.trim().to_lowercase();
            }
            if entry.get("work_area").is_none() {
                parsed.marks.push(Mark::deserialize(entry).with_context(|| format!("mark {number}"))?);
            } else if parsed.work_area.is_some() {
                bail!("it has two work areas, and a pack has one");
            } else {
                parsed.work_area = Some(WorkArea::deserialize(entry).context("the work area")?);
            }
        }
        Ok(parsed)
    }

    /// One entry a line.
    pub fn to_json(&self) -> Result<String> {
        let lines =
            self.marks.iter().map(serde_json::to_string).chain(self.work_area.iter().map(serde_json::to_string));
        Ok(format!("[\n{}\n]\n", lines.collect::<Result<Vec<_>, _>>()?.join(",\n")))
    }
}
