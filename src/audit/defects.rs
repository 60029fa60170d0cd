//! Giving each failure to memory, grounding, timing or the policy, with the bank's line or its absence.

use crate::{
    note::NoteKind,
    run::Run,
    streams::{Span, Streams},
    timeline::{Moment, When},
};
use gamma_bank::{event::Event, line::BankLine, step::Step};
use gamma_tasks::reference::{Reference, SAME_OBJECT_PX, SAME_TIME_TICKS};
use serde::Serialize;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The words are wrong, or never come.
    Memory,
    /// The words are right, and the point is another object's.
    Grounding,
    /// The right subgoal comes early or late.
    Timing,
    /// The subgoal was right, and the arm did not do it.
    Policy,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Memory, Self::Grounding, Self::Timing, Self::Policy];
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Memory => "memory",
            Self::Grounding => "grounding",
            Self::Timing => "timing",
            Self::Policy => "policy",
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Defect {
    pub kind: Kind,
    #[serde(flatten)]
    pub when: When,
    pub what: String,
    /// The index of the line that it rests on.
    pub line: Option<u32>,
    /// Or which line the bank lacks.
    pub absent: Option<String>,
}

impl Defect {
    fn new(kind: Kind, at: &Moment, what: String, line: Option<&BankLine>) -> Self {
        Self { kind, when: at.when, what, line: line.map(|line| line.index), absent: None }
    }

    /// At `at`, the run still waits for a line.
    fn for_want_of_a_line(kind: Kind, at: &Moment, what: String) -> Self {
        let absent = match &at.subgoal {
            Some(subgoal) => format!("completed: {} ({})", subgoal.text, at.awaiting),
            None => format!("one that gives a subgoal ({})", at.awaiting),
        };
        Self { absent: Some(absent), ..Self::new(kind, at, what, None) }
    }
}

/// In the order of their ticks. None is given after the words have gone wrong, as the rest follows from that.
pub fn find(run: &Run, reference: &Reference) -> Vec<Defect> {
    let streams = Streams::new(run, reference);
    let in_step = streams
        .ours
        .iter()
        .zip(&streams.theirs)
        .take_while(|(ours, theirs)| ours.sentence.words == theirs.sentence.words);
    let mut defects: Vec<Defect> = in_step.clone().filter_map(|(ours, theirs)| mistimed(run, ours, theirs)).collect();
    let agreed = in_step.count();
    let parting = parting(run, streams.ours.get(agreed), streams.theirs.get(agreed));
    let parted_at = parting.as_ref().map_or(u32::MAX, |defect| defect.when.seq);
    defects.extend(misplaced(run, &streams).take_while(|defect| defect.when.seq < parted_at).chain(parting));
    defects.sort_by_key(|defect| defect.when.seq);
    if defects.is_empty() && run.has_failed() {
        defects.extend(undone(run, &streams));
    }
    defects
}

fn mistimed(run: &Run, ours: &Span, theirs: &Span) -> Option<Defect> {
    let (lag, text) = (ours.ticks_after(theirs), &ours.sentence.text);
    if lag < -SAME_TIME_TICKS {
        Some(Defect::new(
            Kind::Timing,
            ours.first,
            format!("\"{text}\" came {} ticks early", -lag),
            progress_line(run, ours.first),
        ))
    } else if lag > SAME_TIME_TICKS {
        Some(Defect::for_want_of_a_line(Kind::Timing, theirs.first, format!("\"{text}\" came {lag} ticks late")))
    } else {
        None
    }
}

/// A point is judged as its object is first cited, since a reference's stays where it was while the arm moves the object.
fn misplaced<'a>(run: &'a Run, streams: &'a Streams) -> impl Iterator<Item = Defect> + 'a {
    let mut judged = None;
    streams.ticks.iter().filter_map(move |(moment, ours, theirs)| {
        let (ours, subgoal) = ours.as_ref().filter(|ours| ours.words == theirs.words).zip(moment.subgoal.as_ref())?;
        let distance = ours.distance(theirs)?;
        let cited = Some((subgoal.plan_step, tracks(moment)));
        let is_first = std::mem::replace(&mut judged, cited.clone()) != cited;
        let what = format!("\"{}\" is {distance:.0} px from \"{}\"", ours.text, theirs.text);
        (is_first && distance > SAME_OBJECT_PX)
            .then(|| Defect::new(Kind::Grounding, moment, what, object_line(run, moment)))
    })
}

/// Where the two streams' words part, unless the record ends too soon to tell.
fn parting(run: &Run, ours: Option<&Span>, theirs: Option<&Span>) -> Option<Defect> {
    let is_settled = |span: &&Span| i64::from(run.ticks) - 1 - i64::from(span.first.when.seq) > SAME_TIME_TICKS;
    let brought_by = ours.and_then(|ours| progress_line(run, ours.first));
    if let Some((ours, setback)) = ours.zip(brought_by.filter(|line| line.entry.event.is_setback())) {
        return Some(Defect::new(
            Kind::Policy,
            ours.first,
            "the object was lost, and its step came back".into(),
            Some(setback),
        ));
    }
    match (ours, theirs) {
        (Some(ours), Some(theirs)) => {
            let what = format!("\"{}\" came in place of \"{}\"", ours.sentence.text, theirs.sentence.text);
            let is_miscounted =
                run.timeline.bank.iter().filter(|line| line.seq == ours.first.when.seq && is_progress(line)).count()
                    > 1;
            let line = if is_miscounted { brought_by } else { object_line(run, ours.first).or(brought_by) };
            Some(Defect::new(
                Kind::Memory,
                if ours.ticks_after(theirs) < 0 { ours.first } else { theirs.first },
                what,
                line,
            ))
        }
        (None, theirs) => theirs.filter(is_settled).map(|theirs| {
            Defect::for_want_of_a_line(Kind::Memory, theirs.first, format!("\"{}\" never came", theirs.sentence.text))
        }),
        (ours, None) => ours.filter(is_settled).map(|ours| {
            let what = format!("\"{}\" came, and the reference never went on", ours.sentence.text);
            Defect::new(Kind::Timing, ours.first, what, brought_by)
        }),
    }
}

/// The last step that the arm was given, at its first setback if it had one.
fn undone(run: &Run, streams: &Streams) -> Option<Defect> {
    let last = streams.ours.iter().rfind(|span| step(span.first).is_some())?;
    let what = format!("\"{}\" was the right subgoal, and the run failed", last.sentence.text);
    let Some(setback) = run.notes.iter().find(|it| it.kind == NoteKind::Setback && it.when.seq >= last.first.when.seq)
    else {
        return Some(Defect::new(Kind::Policy, last.first, what, None));
    };
    let line = run.timeline.bank.iter().find(|line| line.seq == setback.when.seq && line.entry.event.is_setback());
    Some(Defect {
        when: setback.when,
        ..Defect::new(Kind::Policy, last.first, format!("{what}: {}", setback.what), line)
    })
}

fn step(moment: &Moment) -> Option<&Step> {
    moment.subgoal.as_ref()?.step.as_ref()
}

fn tracks(moment: &Moment) -> Vec<u32> {
    step(moment).into_iter().flat_map(Step::objects).map(|(_, object)| object.track).collect()
}

fn is_progress(line: &BankLine) -> bool {
    line.entry.event.is_progress()
}

fn written_by<'a>(run: &'a Run, moment: &Moment) -> impl Iterator<Item = &'a BankLine> {
    run.timeline.bank[..run.timeline.bank.partition_point(|line| line.seq <= moment.when.seq)].iter().rev()
}

/// The last line that moved the plan on or back.
fn progress_line<'a>(run: &'a Run, moment: &Moment) -> Option<&'a BankLine> {
    written_by(run, moment).find(|line| is_progress(line))
}

/// The last line that says something of the subgoal's objects. A list of the whole scene is the last resort.
fn object_line<'a>(run: &'a Run, moment: &Moment) -> Option<&'a BankLine> {
    let tracks = tracks(moment);
    let naming = || {
        written_by(run, moment).filter(|line| line.entry.event.objects().iter().any(|it| tracks.contains(&it.track)))
    };
    naming()
        .find(|line| !matches!(line.entry.event, Event::InitialScene(_) | Event::ExecutionBegins(_)))
        .or_else(|| naming().next())
}
