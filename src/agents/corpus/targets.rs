//! What each agent should have answered on each tick.

use std::{ops::AddAssign, sync::Arc};

use anyhow::Result;
use gamma_bank::event::Event;
use gamma_harness::{agent::Reasoner, built_in::PlanReasoner, tick::Memory};
use gamma_tasks::{
    pack::Pack,
    reference::{Reference, points_in},
    spec::AgentRole,
};
use gamma_world::{
    geometry::Pixel,
    stamp::Stamp,
    window::{Phase, Window},
};
use serde::Serialize;

use super::{Record, known::Known, teacher::Teacher};
use crate::{NOTHING, Question, Reader, Viewer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub records: usize,
    /// Of the targets, before any is demoted.
    pub points: usize,
    pub unknown_points: usize,
    /// Lines and subgoals that are left out, as a point of theirs has no known one near it.
    pub unknowable: usize,
    /// Ticks on which the run and the reference disagree.
    pub disagreements: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.records += more.records;
        self.points += more.points;
        self.unknown_points += more.unknown_points;
        self.unknowable += more.unknowable;
        self.disagreements += more.disagreements;
    }
}

/// Of one episode.
pub struct Targets<'a> {
    pack: &'a Arc<Pack>,
    reader: &'a Reader,
    teacher: Teacher<'a>,
    viewer: Viewer,
    /// A served reasoner is not asked the same again.
    last: Option<(Question, String)>,
    has_ended: bool,
    pub tally: Tally,
}

impl<'a> Targets<'a> {
    pub fn new(pack: &'a Arc<Pack>, reader: &'a Reader, reference: &'a Reference) -> Self {
        let (teacher, viewer) = (Teacher::new(reference, pack), Viewer::default());
        Self { pack, reader, teacher, viewer, last: None, has_ended: false, tally: Tally::default() }
    }

    /// Runs the tick, whose new `frames` are PNG. For the writer's targets, `memory` must have the `rules` writer.
    pub fn tick(
        &mut self,
        role: AgentRole,
        memory: &mut Memory,
        window: &Window,
        frames: &[(Stamp, &[u8])],
    ) -> Result<Option<Record>> {
        if self.has_ended {
            return Ok(None);
        }
        self.teacher.go_to(&window.tick);
        for (stamp, png) in frames {
            memory.writer.see(*stamp, png);
        }
        let pair = match role {
            AgentRole::Writer => self.for_writer(memory, window, frames)?,
            AgentRole::Reasoner => self.for_reasoner(memory, window)?,
        };
        self.tally.records += usize::from(pair.is_some());
        Ok(pair.map(|(question, answer)| Record::new(question, answer, window.tick.seq)))
    }

    /// The window's facts. A tick that completes a step is left out unless the reference confirms that.
    fn for_writer(
        &mut self,
        memory: &mut Memory,
        window: &Window,
        frames: &[(Stamp, &[u8])],
    ) -> Result<Option<(Question, String)>> {
        for (stamp, png) in frames {
            self.viewer.see(*stamp, png);
        }
        let (bank, state) = memory.before(&window.tick)?;
        let question = self.viewer.question(self.pack, window, &bank, &state)?;
        let record = memory.tick(window)?;
        self.has_ended = record.decision.is_finished() || record.decision.has_given_up();

        let claims = &record.claims.claims;
        let completes = claims.iter().any(|claim| matches!(claim.event, Some(Event::Completed { .. })));
        let is_confirmed = state.attempt.is_some_and(|it| self.teacher.has_given(&it.subgoal))
            && record.decision.subgoal.is_none_or(|next| self.teacher.allows_planned(&next));
        if completes && !is_confirmed {
            self.tally.disagreements += 1;
            return Ok(None);
        }
        let known = Known::in_bank(&bank).and_in(window).shown_by(&question);
        let lines = claims.iter().filter_map(|claim| self.demoted(&claim.text, &known, |point| known.has(point)));
        let lines: Vec<String> = lines.collect();
        Ok(Some((question, if lines.is_empty() { NOTHING.into() } else { lines.join("\n") })))
    }

    /// The reference's subgoal. Within a tick of a change, it is the one that the bank shows to be due.
    fn for_reasoner(&mut self, memory: &mut Memory, window: &Window) -> Result<Option<(Question, String)>> {
        let record = memory.tick(window)?;
        self.has_ended = record.decision.is_finished() || record.decision.has_given_up();
        let (Some(theirs), Phase::Execution) = (self.teacher.sentence(), window.tick.phase) else {
            return Ok(None);
        };
        let (instruction, bank) = (&window.instruction, &record.bank);
        let question = Question::about(self.pack, instruction, bank)?;
        let planned = PlanReasoner::new(Arc::clone(self.pack)).propose(instruction, bank)?;
        let agreed = planned.subgoal.filter(|it| self.teacher.allows_planned(it)).map(|it| it.text);
        self.tally.disagreements += usize::from(agreed.is_none());

        let pair = (question, agreed.unwrap_or(theirs.text.trim().into()));
        if self.last.replace(pair.clone()).as_ref() == Some(&pair) {
            return Ok(None);
        }
        let (question, wanted) = pair;
        let is_whole =
            self.reader.step(&wanted, &[]).is_some() || self.reader.says(&wanted, &self.pack.spec().finished);
        let known = Known::in_bank(bank).shown_by(&question);
        self.tally.unknowable += usize::from(!is_whole);
        let answer = is_whole.then(|| self.demoted(&wanted, &known, |_| false)).flatten();
        Ok(answer.map(|answer| (question, answer)))
    }

    /// With each point that the model cannot know moved to one that it can. The harness corrects a line with a near
    /// point, and raises one that is left out.
    fn demoted(&mut self, text: &str, known: &Known, keeps: impl Fn(Pixel) -> bool) -> Option<String> {
        let points = points_in(text);
        self.tally.points += points.len();
        self.tally.unknown_points += points.into_iter().filter(|point| !known.has(*point)).count();
        let demoted = known.snapped(text, keeps);
        self.tally.unknowable += usize::from(demoted.is_none());
        demoted
    }
}
