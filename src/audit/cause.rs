//! The likeliest cause of a run's failure, from the record alone. A reference's first defect takes the place of a guess.

use std::fmt;

use gamma_bank::{
    event::Event,
    line::{BankLine, Source},
};
use gamma_episode::{CLIENTS_WORD, Outcome};
use gamma_harness::decision::Hold;
use gamma_storage::messages::ArmStatus;
use serde::Serialize;

use crate::{
    defects::{self, Defect},
    json::as_text,
    note::{Note, NoteKind},
    run::Run,
    timeline::{Moment, When},
};

/// An arm waits for less than this as each step begins, and a recording that ends leaves a shorter hold.
const LONG_HOLD_SECONDS: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It is not known, as the record lacks its end.
    Record,
    /// The conductor ended the episode or held the arm, as for a silent node or a dead camera.
    Graph,
    /// The executor did not move the arm.
    Arm,
    /// Frames or the robot's state were missing.
    Input,
    /// The operator did not answer a question.
    Doubt,
    /// What would show that a step is done could not be seen.
    Perception,
    /// It was ended from outside, and nothing had gone wrong.
    Canceled,
    Defect(defects::Kind),
}

const MEMORY: Kind = Kind::Defect(defects::Kind::Memory);
const POLICY: Kind = Kind::Defect(defects::Kind::Policy);

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Record => "record",
            Self::Graph => "graph",
            Self::Arm => "arm",
            Self::Input => "input",
            Self::Doubt => "doubt",
            Self::Perception => "perception",
            Self::Canceled => "canceled",
            Self::Defect(kind) => return kind.fmt(f),
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    #[serde(serialize_with = "as_text")]
    pub kind: Kind,
    #[serde(flatten)]
    pub when: When,
    pub what: String,
    /// The index of the bank's line that shows it.
    pub line: Option<u32>,
}

impl Cause {
    fn new(kind: Kind, when: When, what: String) -> Self {
        Self { kind, when, what, line: None }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, at {:.1} s: {}", self.kind, self.when.time, self.what)
    }
}

/// `None` unless the run is known not to have succeeded.
pub fn likeliest(run: &Run, first_defect: Option<&Defect>) -> Option<Cause> {
    if run.succeeded != Some(false) {
        return None;
    }
    let end = run.timeline.moments.last().map(|moment| moment.when).unwrap_or_default();
    if run.outcome == Outcome::Running {
        return Some(Cause::new(Kind::Record, end, "the record ends here, and cannot show how the run did".into()));
    }
    let is_the_clients_word = run.mark.is_some() && run.reason.starts_with(CLIENTS_WORD);
    if matches!(run.outcome, Outcome::Failed | Outcome::Refused) && !run.given_up && !is_the_clients_word {
        return Some(Cause::new(Kind::Graph, end, run.reason.clone()));
    }
    if let Some(hindrance) = &run.last_hindrance {
        return Some(Cause::new(Kind::Graph, end, format!("the arm held to the end: {hindrance}")));
    }
    // That the subgoals were right leaves open why the arm did not do them.
    if let Some(Defect { kind, when, what, line, .. }) = first_defect.filter(|it| it.kind != defects::Kind::Policy) {
        return Some(Cause { kind: Kind::Defect(*kind), when: *when, what: what.clone(), line: *line });
    }
    let last_subgoal = run.timeline.moments.last().and_then(|moment| moment.subgoal.as_ref());
    if run.outcome == Outcome::Completed || is_the_clients_word && last_subgoal.is_some_and(|it| it.step.is_none()) {
        return Some(false_completion(run, end));
    }
    let tried = run.timeline.executed();
    let tried = &tried[..tried.iter().take_while(|it| !matches!(it.hold, Some(Hold::GivenUp { .. }))).count()];
    let held = trailing(tried, |it| it.hold.is_some());
    let acted = &tried[..tried.len() - held.len()];
    let is_asking = held.last().is_some_and(|it| matches!(it.hold, Some(Hold::Asking { .. })));
    Some(match acted.last() {
        None if held.is_empty() && run.given_up => Cause::new(MEMORY, end, run.reason.clone()),
        None if held.is_empty() => Cause::new(Kind::Canceled, end, "it ended before the execution began".into()),
        Some(last) if !is_asking && duration(held) < LONG_HOLD_SECONDS => {
            let step = |moment: &Moment| moment.subgoal.as_ref().map(|it| it.plan_step);
            let stretch = trailing(acted, |it| it.hold.is_some() || step(it) == step(last));
            unfinished_step(run, &stretch[stretch.iter().take_while(|it| it.hold.is_some()).count()..], held)
        }
        _ => long_hold(run, held),
    })
}

fn duration(moments: &[Moment]) -> f64 {
    moments.first().zip(moments.last()).map_or(0.0, |(first, last)| last.when.time - first.when.time)
}

fn trailing(moments: &[Moment], is_part: impl Fn(&Moment) -> bool) -> &[Moment] {
    &moments[moments.len() - moments.iter().rev().take_while(|it| is_part(it)).count()..]
}

/// gamma took the task for done, and the operator did not. The line with the weakest ground is named.
fn false_completion(run: &Run, end: When) -> Cause {
    let lines = || run.timeline.bank.iter().rev();
    let completions = || lines().filter(|line| matches!(line.entry.event, Event::Completed { .. }));
    let on_the_word_of = |source| completions().find(|line| line.entry.source == source);
    let vouched = on_the_word_of(Source::Model).or(on_the_word_of(Source::Operator));
    let doubted = lines().find(|line| matches!(line.entry.event, Event::Uncertain(_) | Event::Answered { .. }));
    let (line, ground) = match (vouched, doubted, completions().next()) {
        (Some(line), ..) if line.entry.source == Source::Model => (line, "This step rests on a model's word"),
        (Some(line), ..) => (line, "This step rests on the operator's word alone"),
        (None, Some(line), _) => (line, "It had been in doubt about an object"),
        (None, None, Some(line)) => (line, "Check this last step's evidence, and then the earlier ones"),
        (None, None, None) => return Cause::new(MEMORY, end, "gamma took the task for done, with no step".into()),
    };
    let when = run.timeline.moments.get(line.seq as usize).map_or(end, |moment| moment.when);
    let what = format!("gamma took the task for done, and the mark says otherwise. {ground}: \"{}\"", line.entry.text);
    Cause { line: Some(line.index), ..Cause::new(MEMORY, when, what) }
}

/// `held` are the run's last moments, and each has a hold.
fn long_hold(run: &Run, held: &[Moment]) -> Cause {
    let (first, last) = (&held[0], &held[held.len() - 1]);
    if matches!(last.hold, Some(Hold::Asking { .. })) {
        return Cause::new(Kind::Doubt, last.when, format!("nobody answered: {}", last.awaiting));
    }
    let what = format!("the arm held for {:.1} s, to the end: {}", duration(held), last.awaiting);
    missing_input(run, held).unwrap_or(Cause::new(MEMORY, first.when, what))
}

/// `tried` are the moments since the last step was first given, and `held` those of a short hold after them.
fn unfinished_step(run: &Run, tried: &[Moment], held: &[Moment]) -> Cause {
    let last = &tried[tried.len() - 1];
    let is_completed =
        |line: &BankLine| line.seq > last.when.seq && matches!(line.entry.event, Event::Completed { .. });
    if let Some(hold) = held.last()
        && run.timeline.bank.iter().any(is_completed)
    {
        let kind = if run.given_up { MEMORY } else { Kind::Canceled };
        return Cause::new(kind, hold.when, format!("it ended between two steps: {}", hold.awaiting));
    }
    let step = last.subgoal.as_ref().map_or("", |subgoal| &subgoal.text);
    if let Some(cause) = held_arm(run, tried).or_else(|| missing_input(run, tried)) {
        return cause;
    }
    if let Some(Note { when, what, .. }) = notes_during(run, tried).find(|note| note.kind == NoteKind::Setback) {
        let line = run.timeline.bank.iter().find(|line| line.seq == when.seq && line.entry.event.is_setback());
        let what = format!("{what}; \"{step}\" was then never done");
        return Cause { line: line.map(|line| line.index), ..Cause::new(POLICY, *when, what) };
    }
    let lacking = if last.awaiting.is_empty() { String::new() } else { format!(": {}", last.awaiting) };
    let then = held.last().map_or(String::new(), |hold| format!("; then {}", hold.awaiting));
    let what = format!("\"{step}\" was not done in {:.1} s{lacking}{then}", duration(tried));
    // A stall of one tick is a hold of the conductor's or a latch, and that has ended.
    let has_stalled = notes_during(run, tried).any(|note| note.kind == NoteKind::Stall && note.ticks > 1);
    let kind = if !run.given_up && !has_stalled {
        Kind::Canceled
    } else if last.is_blind {
        Kind::Perception
    } else {
        POLICY
    };
    Cause::new(kind, last.when, what)
}

fn notes_during<'a>(run: &'a Run, moments: &'a [Moment]) -> impl Iterator<Item = &'a Note> {
    run.notes.iter().filter(|note| note.when.seq.saturating_add(note.ticks) > moments[0].when.seq)
}

/// A gap that lasts for half of these moments or more.
fn missing_input(run: &Run, moments: &[Moment]) -> Option<Cause> {
    let gap = notes_during(run, moments).filter(|note| note.kind == NoteKind::Gap).max_by_key(|note| note.ticks)?;
    (2 * gap.ticks as usize >= moments.len()).then(|| Cause::new(Kind::Input, gap.when, gap.what.clone()))
}

/// A time during which the executor did not move the arm, in seconds from the first image.
struct ArmHold<'a> {
    start: f64,
    end: f64,
    status: &'a ArmStatus,
}

/// The executor's longest hold since these moments began, if its holds last for half of that time or the last is latched.
fn held_arm(run: &Run, moments: &[Moment]) -> Option<Cause> {
    let (from, last) = (moments[0].when.time, moments[moments.len() - 1].when);
    let times: Vec<f64> = run.arm.iter().map(|(stamp, _)| stamp.seconds_since(run.first_image).max(from)).collect();
    let to = times.last()?.max(last.time);
    let mut holds = vec![];
    for (at, (_, status)) in run.arm.iter().enumerate() {
        let (start, end) = (times[at], times.get(at + 1).copied().unwrap_or(to));
        if start < end && (status.is_dry_run || !status.hold.is_empty()) {
            holds.push(ArmHold { start, end, status });
        }
    }
    let length = |hold: &ArmHold| hold.end - hold.start;
    let is_mostly_held = holds.iter().map(length).sum::<f64>() >= LONG_HOLD_SECONDS.max((to - from) / 2.0);
    let ArmHold { start, status, .. } = match holds.iter().rfind(|it| it.status.is_latched && it.end >= last.time) {
        Some(latched) => latched,
        None if is_mostly_held => holds.iter().max_by(|a, b| length(a).total_cmp(&length(b)))?,
        None => return None,
    };
    let when = moments.iter().find(|moment| moment.when.time >= *start).map_or(last, |moment| moment.when);
    let what = if status.is_dry_run {
        "it was a dry run: `enable_motion` was not set".into()
    } else {
        format!("the arm held: {}", status.hold)
    };
    Some(Cause::new(Kind::Arm, when, what))
}
