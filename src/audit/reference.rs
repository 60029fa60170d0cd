//! A reference stream of subgoals, and both streams as runs of equal sentences.

use std::{collections::BTreeSet, sync::LazyLock};

use gamma_memory::{
    geometry::Pixel,
    yaml::{FileError, TextFile},
};
use regex::Regex;
use serde::Deserialize;

use crate::{Moment, Run};

/// GAMMA's hit radius.
pub const SAME_OBJECT_PX: f32 = 14.0;
/// Two streams that are sampled once a tick may differ by this much and agree.
pub const SAME_TIME_TICKS: i64 = 1;
/// Times are often written with three decimals.
const ROUNDING_SECONDS: f64 = 1e-3;

static POINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:\bat\s*)?<\s*(-?[0-9]{1,6})\s*,\s*(-?[0-9]{1,6})\s*>").expect("it is a pattern")
});

#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    pub text: String,
    /// In lower case, with no point and no punctuation.
    pub words: String,
    pub points: Vec<Pixel>,
}

impl Sentence {
    pub fn new(text: &str) -> Self {
        let rest = POINT.replace_all(text, " ").to_lowercase();
        let words: Vec<&str> = rest.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        Self { text: text.into(), words: words.join(" "), points: points_in(text) }
    }

    /// Whether it has the words of `theirs`, about the same objects.
    pub fn says(&self, theirs: &Self) -> bool {
        self.words == theirs.words && self.distance(theirs).is_none_or(|apart| apart <= SAME_OBJECT_PX)
    }

    /// That of the two points which are furthest apart. `None` if either has none.
    pub fn distance(&self, other: &Self) -> Option<f32> {
        self.points.iter().zip(&other.points).map(|(ours, theirs)| ours.distance(*theirs)).reduce(f32::max)
    }
}

/// A text in pieces, each with the point that it is, if it is one.
pub fn pieces(text: &str) -> Vec<(&str, Option<Pixel>)> {
    let (mut pieces, mut done) = (vec![], 0);
    for found in POINT.captures_iter(text) {
        let (whole, [row, col]) = found.extract();
        let end = found.get_match().end();
        let start = end - whole.len() + whole.find('<').unwrap_or_default();
        let point = row.parse().ok().zip(col.parse().ok()).map(|(row, col)| Pixel { row, col });
        pieces.extend([(&text[done..start], None), (&text[start..end], point)]);
        done = end;
    }
    pieces.push((&text[done..], None));
    pieces
}

pub fn points_in(text: &str) -> Vec<Pixel> {
    pieces(text).into_iter().filter_map(|(_, point)| point).collect()
}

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
        let (mut instruction, mut execution_start) = (None, None);
        for (number, text) in (1..).zip(file.with_plain_spaces().lines()).filter(|(_, text)| !text.trim().is_empty()) {
            let advice = r#"give one object a line, such as {"time": 8.4, "subgoal": "put it down"}"#;
            let line: Line =
                serde_json::from_str(text).map_err(|why| error(Some(number), format!("{why}; {advice}")))?;
            let Line { time, subgoal, .. } = line;
            (instruction, execution_start) =
                (instruction.or(line.instruction), execution_start.or(line.execution_start));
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

    /// It has no opinion where it had these sentences. Gives each once.
    pub fn withdraw(&mut self, is_unwanted: impl Fn(&Sentence) -> bool) -> BTreeSet<String> {
        let withdrawn = self.changes.iter_mut().filter_map(|(_, sentence)| sentence.take_if(|it| is_unwanted(it)));
        withdrawn.map(|sentence| sentence.text).collect()
    }

    /// Whether it says anything of this run's execution.
    pub fn covers(&self, run: &Run) -> bool {
        run.executed().is_empty() || run.executed().iter().any(|moment| self.at(moment.when.time).is_some())
    }
}

/// A run of ticks with the same words.
#[derive(Debug)]
pub struct Span<'a> {
    pub first: &'a Moment,
    /// With the first points that it has.
    pub sentence: Sentence,
}

impl Span<'_> {
    pub fn ticks_after(&self, other: &Self) -> i64 {
        i64::from(self.first.when.seq) - i64::from(other.first.when.seq)
    }
}

/// The execution, as both streams tell it.
pub struct Streams<'a> {
    /// The ticks that the reference has an opinion on, with our sentence and its own.
    pub ticks: Vec<(&'a Moment, Option<Sentence>, &'a Sentence)>,
    pub ours: Vec<Span<'a>>,
    pub theirs: Vec<Span<'a>>,
}

impl<'a> Streams<'a> {
    pub fn new(run: &'a Run, reference: &'a Reference) -> Self {
        let tick = |moment: &'a Moment| {
            Some((moment, moment.subgoal.as_ref().map(|it| Sentence::new(&it.text)), reference.at(moment.when.time)?))
        };
        let mut ticks: Vec<_> = run.executed().iter().filter_map(tick).collect();
        // A reference need not say that the task is over. Its last sentence then ends where ours does.
        let is_finished = |moment: &Moment| moment.subgoal.as_ref().is_some_and(|subgoal| subgoal.step.is_none());
        let last = reference.last().map(|it| &it.words);
        let end = ticks.windows(2).position(|pair| {
            is_finished(pair[1].0) && pair[0].1.as_ref().map(|it| &it.words) == last && !is_finished(pair[0].0)
        });
        ticks.truncate(end.map_or(usize::MAX, |end| end + 1));
        Self {
            ours: spans(ticks.iter().filter_map(|(moment, ours, _)| Some((*moment, ours.as_ref()?)))),
            theirs: spans(ticks.iter().map(|(moment, _, theirs)| (*moment, *theirs))),
            ticks,
        }
    }
}

fn spans<'a, 's>(stream: impl Iterator<Item = (&'a Moment, &'s Sentence)>) -> Vec<Span<'a>> {
    let mut spans: Vec<Span> = vec![];
    for (first, sentence) in stream {
        match spans.last_mut().filter(|last| last.sentence.words == sentence.words) {
            Some(last) if last.sentence.points.is_empty() => last.sentence = sentence.clone(),
            Some(_) => {}
            None => spans.push(Span { first, sentence: sentence.clone() }),
        }
    }
    spans
}
