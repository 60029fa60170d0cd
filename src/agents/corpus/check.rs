//! The knowability audit. It reads the records alone, as a model will.

use anyhow::{Context, Result};
use gamma_tasks::reference::points_in;
use serde::Serialize;

use super::{Record, known::Known};
use crate::NOTHING;

#[derive(Debug, Default, Serialize)]
pub struct Knowability {
    pub episodes: usize,
    pub records: usize,
    /// Records whose answer is not `NONE`.
    pub eventful: usize,
    pub points: usize,
    pub known: usize,
}

impl Knowability {
    /// Gives the answer, if its prompt lacks one of its points.
    pub fn add(&mut self, json: &str) -> Result<Option<String>> {
        let record: Record = serde_json::from_str(json)?;
        let (prompt, answer) = record.texts().context("it has no answer")?;
        let (shown, points) = (Known(points_in(&prompt)), points_in(&answer));
        let known = points.iter().filter(|point| shown.has(**point)).count();
        self.records += 1;
        self.eventful += usize::from(answer != NOTHING);
        self.points += points.len();
        self.known += known;
        Ok((known < points.len()).then_some(answer))
    }
}
