//! A run's subgoals beside a reference's, each as runs of equal sentences.

use crate::{run::Run, timeline::Moment};
use gamma_tasks::reference::{Reference, Sentence};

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
        let mut ticks: Vec<_> = run.timeline.executed().iter().filter_map(tick).collect();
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
