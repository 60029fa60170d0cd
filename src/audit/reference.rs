//! A reference stream of subgoals, and both streams as runs of equal sentences.

use std::sync::LazyLock;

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
        let point = |it: regex::Captures| Some(Pixel { row: it[1].parse().ok()?, col: it[2].parse().ok()? });
        let rest = POINT.replace_all(text, " ").to_lowercase();
        let words: Vec<&str> = rest.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        Self {
            text: text.into(),
            words: words.join(" "),
            points: POINT.captures_iter(text).filter_map(point).collect(),
        }
    }

    /// That of the two points which are furthest apart. `None` if either has none.
    pub fn distance(&self, other: &Self) -> Option<f32> {
        self.points.iter().zip(&other.points).map(|(ours, theirs)| ours.distance(*theirs)).reduce(f32::max)
    }
}

/// Each sentence holds from its time until the next. `None` has no opinion.
#[derive(Clone, Debug)]
pub struct Reference(Vec<(f64, Option<Sentence>)>);

#[derive(Deserialize)]
struct Line {
    time: f64,
    #[serde(deserialize_with = "Option::deserialize")]
    subgoal: Option<String>,
}

impl Reference {
    /// JSON Lines with a `time` and a `subgoal`, as `gamma replay --json` prints them.
    pub fn parse(file: &TextFile) -> Result<Self, FileError> {
        let error = |line, message| FileError { file: file.name.clone(), line, message };
        let mut changes: Vec<(f64, Option<Sentence>)> = vec![];
        for (number, text) in (1..).zip(file.with_plain_spaces().lines()).filter(|(_, text)| !text.trim().is_empty()) {
            let advice = r#"give one object a line, such as {"time": 8.4, "subgoal": "put it down"}"#;
            let Line { time, subgoal } =
                serde_json::from_str(text).map_err(|why| error(Some(number), format!("{why}; {advice}")))?;
            if let Some((last, _)) = changes.last().filter(|(last, _)| time < *last) {
                return Err(error(Some(number), format!("its time goes back from {last} to {time}")));
            }
            changes.push((time, subgoal.as_deref().map(Sentence::new).filter(|it| !it.words.is_empty())));
        }
        if changes.iter().all(|(_, sentence)| sentence.is_none()) {
            return Err(error(None, "it holds no subgoal".into()));
        }
        Ok(Self(changes))
    }

    pub fn at(&self, time: f64) -> Option<&Sentence> {
        let begun = self.0.partition_point(|(from, _)| *from <= time + ROUNDING_SECONDS);
        self.0.get(begun.checked_sub(1)?)?.1.as_ref()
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
        let last = reference.0.iter().rev().find_map(|(_, sentence)| sentence.as_ref()).map(|it| &it.words);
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
