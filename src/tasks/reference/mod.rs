//! A reference: the right subgoals of a run, by which it is diagnosed and agents are taught.

mod sentence;

use std::collections::BTreeSet;

use gamma_text::yaml::{FileError, TextFile};
pub use gamma_world::geometry::SAME_OBJECT_PX;
pub use sentence::{Sentence, pieces, points_in};
use serde::Deserialize;

/// Two streams that are sampled once a tick may differ by this much and agree.
pub const SAME_TIME_TICKS: i64 = 1;
/// Times are often written with three decimals.
const ROUNDING_SECONDS: f64 = 1e-3;

/// Each sentence holds from its time until the next. `None` has no opinion.
#[derive(Clone, Debug)]
pub struct Reference {
    changes: Vec<(f64, Option<Sentence>)>,
    /// For a bag that gamma did not record.
    pub instruction: Option<String>,
    pub execution_start: Option<f64>,
}

#[derive(Deserialize)]
struct Line {
    time: f64,
    #[serde(deserialize_with = "Option::deserialize")]
    subgoal: Option<String>,
    instruction: Option<String>,
    execution_start: Option<f64>,
}

impl Reference {
    /// JSON Lines with a `time` and a `subgoal`, as `gamma replay --json` prints them.
    pub fn parse(file: &TextFile) -> Result<Self, FileError> {
        let error = |line, message| FileError { file: file.name.clone(), line, message };
        let mut changes: Vec<(f64, Option<Sentence>)> = vec![];
        let mut instruction = None;
        let mut execution_start = None;
        for (number, text) in (1..).zip(file.with_plain_spaces().lines()).filter(|(_, text)| !text.trim().is_empty()) {
            let advice = r#"give one object a line, such as {"time": 8.4, "subgoal": "put it down"}"#;
            let line: Line =
                serde_json::from_str(text).map_err(|why| error(Some(number), format!("{why}; {advice}")))?;
            let Line { time, subgoal, .. } = line;
            instruction = instruction.or(line.instruction);
            execution_start = execution_start.or(line.execution_start);
            if let Some((last, _)) = changes.last().filter(|(last, _)| time < *last) {
                return Err(error(Some(number), format!("its time goes back from {last} to {time}")));
            }
            changes.push((time, subgoal.as_deref().map(Sentence::new).filter(|it| !it.words.is_empty())));
        }
        if changes.iter().all(|(_, sentence)| sentence.is_none()) {
            return Err(error(None, "it holds no subgoal".into()));
        }
        Ok(Self { changes, instruction, execution_start })
    }

    pub fn at(&self, time: f64) -> Option<&Sentence> {
        let begun = self.changes.partition_point(|(from, _)| *from <= time + ROUNDING_SECONDS);
        self.changes.get(begun.checked_sub(1)?)?.1.as_ref()
    }

    /// Those that are in force at any time from `from` to `to`.
    pub fn between(&self, from: f64, to: f64) -> impl Iterator<Item = &Sentence> {
        let begun = |time: f64| self.changes.partition_point(|(start, _)| *start <= time + ROUNDING_SECONDS);
        self.changes[begun(from).saturating_sub(1)..begun(to)].iter().filter_map(|(_, sentence)| sentence.as_ref())
    }

    pub fn last(&self) -> Option<&Sentence> {
        self.changes.iter().rev().find_map(|(_, sentence)| sentence.as_ref())
    }

    /// Takes the unwanted sentences out, so that the reference has no opinion there. Gives the text of each.
    pub fn withdraw(&mut self, is_unwanted: impl Fn(&Sentence) -> bool) -> BTreeSet<String> {
        let withdrawn = self.changes.iter_mut().filter_map(|(_, sentence)| sentence.take_if(|it| is_unwanted(it)));
        withdrawn.map(|sentence| sentence.text).collect()
    }
}
