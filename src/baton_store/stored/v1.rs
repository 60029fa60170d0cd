//! Format 1: the tables, a lesson's JSON, and the YAML of an export. Lengths are in metres.
//!
//! The types' names appear in the errors of a file that was written by hand.

use serde::{Deserialize, Serialize};

pub const TABLES: &str = "CREATE TABLE robot (identity TEXT NOT NULL);
        CREATE TABLE attempts (
            number INTEGER PRIMARY KEY,
            episode TEXT NOT NULL,
            stage TEXT NOT NULL,
            done TEXT NOT NULL,
            failure TEXT
        );
        CREATE TABLE lessons (
            attempt INTEGER NOT NULL REFERENCES attempts,
            sentence TEXT NOT NULL,
            lesson TEXT NOT NULL
        );
        CREATE INDEX lessons_by_attempt ON lessons (attempt);";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Export {
    pub format: u32,
    #[serde(default)]
    pub robot: Option<String>,
    #[serde(with = "serde_yaml::with::singleton_map_recursive")]
    pub attempts: Vec<Attempt>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Attempt {
    pub episode: String,
    pub stage: String,
    pub done: Vec<String>,
    pub failure: Option<String>,
    pub lessons: Vec<Lesson>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Lesson {
    Rival(Rival),
    Failure(Failure),
    Retired { subtask: String, skill: Skill },
    Entry { from: String, to: String, entry: Entry },
    Constraint { from: String, to: String, constraint: Constraint },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rival {
    pub subtask: String,
    pub skill: Skill,
    #[serde(default)]
    pub began: Option<Posture>,
    #[serde(default)]
    pub ended: Option<Direction>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    pub subtask: String,
    pub skill: Option<Skill>,
    pub grasp: Option<Direction>,
    pub what: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Skill {
    pub staging: Vec<Move>,
    pub ready: Readiness,
    #[serde(default)]
    pub after: Vec<Move>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Move {
    Open,
    Close,
    Clear {
        slot: String,
        by: f64,
    },
    Orient(Attitude),
    To {
        slot: String,
        #[serde(default)]
        offset: [f64; 3],
        #[serde(default)]
        back: f64,
    },
    Withdraw(f64),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Readiness {
    pub slot: String,
    pub within: f64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub says: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Entry {
    pub attitude: Option<Attitude>,
    pub height: Option<f64>,
    pub width: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Constraint {
    Avoid(Direction),
    Need(Direction),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Posture {
    pub attitude: Attitude,
    pub height: f64,
    pub width: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attitude {
    pub pointing: Direction,
    pub facing: Direction,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Down,
    Left,
    Right,
    Forward,
    Back,
    Up,
}
