//! Answering a question from the bank, with the numbers of the lines that the answer rests on.

use std::collections::BTreeSet;

use gamma_bank::{
    Bank,
    beliefs::{Belief, Place},
    event::Event,
    line::{BankLine, Source},
    step::Step,
};
use gamma_evidence::Predicate;
use gamma_world::object::Object;

use crate::{
    form::{self, Filter, Form, ThingId},
    grammar::{self, Query},
    instruction::Task,
    numbers,
    pack::Pack,
    plan,
};

/// An answer names no more steps than this.
const LISTED_STEPS: usize = 12;

struct Answer {
    text: String,
    lines: BTreeSet<u32>,
}

pub fn answer(pack: &Pack, task: &Task, bank: &Bank, question: &str) -> Result<String, String> {
    let mut form = task.0.clone();
    // "It" is what it has turned out to be.
    form.carried = form::evaluate(pack, &form, bank.beliefs()).map_err(|why| why.to_string())?.carried;
    let query = grammar::query(pack, question, &mut form).map_err(|why| why.to_string())?;
    let asked = Asked { pack, form: &form, bank };
    let answer = match query {
        Query::Where(thing) => asked.each(thing, |belief| asked.whereabouts(belief)),
        Query::Under(cover) => asked.each(cover, |belief| asked.what_is_under(belief)),
        Query::Which(thing) => asked.each(thing, |belief| asked.which(belief)),
        Query::HowMany(thing) => asked.how_many(thing)?,
        Query::HowOften { verbs, thing, target } => asked.how_often(&verbs, [thing, target]),
        Query::Done => asked.done(),
        Query::Left => asked.left(task),
    };
    let lines: Vec<String> = answer.lines.iter().map(u32::to_string).collect();
    let is_a_models = |line: &BankLine| answer.lines.contains(&line.index) && line.entry.source == Source::Model;
    let caveat = if bank.lines().iter().any(is_a_models) { ", resting on a model's word" } else { "" };
    Ok(match &lines[..] {
        [] => format!("{} (no line says more)", answer.text),
        [only] => format!("{}{caveat} (line {only})", answer.text),
        several => format!("{}{caveat} (lines {})", answer.text, several.join(", ")),
    })
}

struct Asked<'a> {
    pack: &'a Pack,
    form: &'a Form,
    bank: &'a Bank,
}

impl Asked<'_> {
    fn objects(&self, thing: ThingId) -> Result<Vec<Object>, String> {
        form::candidates_now(self.pack, self.form, self.bank.beliefs(), thing)
    }

    fn each(&self, thing: ThingId, about: impl Fn(&Belief) -> Answer) -> Answer {
        let objects = match self.objects(thing) {
            Ok(objects) => objects,
            Err(lacking) => {
                let is_gone = |event: &Event| matches!(event, Event::Vanished(it) if self.form.thing(thing).classes.contains(&it.class));
                return Answer { text: lacking, lines: self.last_line(is_gone).collect() };
            }
        };
        let answers: Vec<Answer> =
            objects.iter().filter_map(|it| self.bank.beliefs().about(it.track)).map(about).collect();
        let text = answers.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join("; ");
        Answer { text, lines: answers.into_iter().flat_map(|it| it.lines).collect() }
    }

    fn last_line(&self, is_meant: impl Fn(&Event) -> bool) -> impl Iterator<Item = u32> {
        self.bank.lines().iter().rfind(|line| is_meant(&line.entry.event)).map(|line| line.index).into_iter()
    }

    /// The last line that has put the object at a point.
    fn placing_line(&self, object: &Object) -> impl Iterator<Item = u32> {
        self.last_line(|event| match event {
            Event::InitialScene(all) | Event::ExecutionBegins(all) | Event::CameraMoved(all) => {
                all.iter().any(|it| it.is(object))
            }
            Event::Moved { object: it, .. } | Event::Appeared(it) | Event::Covered { cover: it, .. } => it.is(object),
            _ => false,
        })
    }

    fn whereabouts(&self, belief: &Belief) -> Answer {
        let (beliefs, object) = (self.bank.beliefs(), &belief.object);
        if let Some(doubt) = beliefs.doubt_of(object) {
            let lines =
                self.last_line(|event| matches!(event, Event::Uncertain(it) if it.subject.is(object))).collect();
            return Answer { text: format!("that is in doubt: {doubt}"), lines };
        }
        let Some(cover) = beliefs.covers_of(belief).last() else {
            return Answer {
                text: format!("the {object} was last at rest in the open"),
                lines: self.placing_line(object).collect(),
            };
        };
        let covering = self.last_line(|event| matches!(event, Event::Covered { hidden, .. } if hidden.is(object)));
        let answered = self.last_line(|event| matches!(event, Event::Answered { subject, .. } if subject.is(object)));
        let gone = if cover.place == Place::Gone { ", which has gone from there" } else { "" };
        Answer {
            text: format!("the {} is under the {}{gone}", object.class, cover.object),
            lines: covering.chain(answered).chain(self.placing_line(&cover.object)).collect(),
        }
    }

    fn what_is_under(&self, cover: &Belief) -> Answer {
        let beliefs = self.bank.beliefs();
        let may_be_there = |it: &&Belief| match beliefs.doubt_of(&it.object) {
            Some(doubt) => doubt.candidates.iter().any(|candidate| candidate.is(&cover.object)),
            None => beliefs.covers_of(it).any(|over| over.object.is(&cover.object)),
        };
        let hidden: Vec<Answer> = beliefs.objects.iter().filter(may_be_there).map(|it| self.whereabouts(it)).collect();
        if hidden.is_empty() {
            return Answer {
                text: format!("the bank shows nothing under the {}", cover.object),
                lines: self.placing_line(&cover.object).collect(),
            };
        }
        let text = hidden.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join("; ");
        Answer { text, lines: hidden.into_iter().flat_map(|it| it.lines).collect() }
    }

    fn which(&self, belief: &Belief) -> Answer {
        let object = &belief.object;
        if self.bank.beliefs().doubt_of(object).is_some() {
            return self.whereabouts(belief);
        }
        let step = self.last_line(
            |event| matches!(event, Event::Demonstrated(step) | Event::Completed { step, .. } if step.cites(object)),
        );
        Answer { text: format!("the {object}"), lines: step.chain(self.placing_line(object)).collect() }
    }

    fn how_many(&self, thing: ThingId) -> Result<Answer, String> {
        // The bank says what is on what only for a task that asks.
        if self
            .form
            .thing(thing)
            .filters
            .iter()
            .any(|filter| matches!(filter, Filter::On(_) | Filter::Empty | Filter::Filled))
        {
            return Err("gamma cannot count what is on a thing; ask how many times something was put there".into());
        }
        let objects = self.objects(thing).unwrap_or_default();
        Ok(Answer {
            text: objects.len().to_string(),
            lines: objects.iter().flat_map(|it| self.placing_line(it)).collect(),
        })
    }

    fn how_often(&self, verbs: &[String], roles: [Option<ThingId>; 2]) -> Answer {
        let has_the_objects = |step: &Step| {
            let fits = |(at, role): (usize, &Option<ThingId>)| {
                role.is_none_or(|thing| {
                    let is_named = self.form.thing(thing).filters.is_empty();
                    self.pack.spec().roles(step)[at].is_some_and(|object| {
                        self.form.thing(thing).classes.contains(&object.class)
                            && (is_named || self.objects(thing).unwrap_or_default().iter().any(|it| it.is(object)))
                    })
                })
            };
            roles.iter().enumerate().all(fits)
        };
        let is_meant = |step: &Step| {
            verbs.iter().any(|verb| self.pack.spec().serves(&step.sentence, verb)) && has_the_objects(step)
        };
        let lines: BTreeSet<u32> =
            self.standing().into_iter().filter(|(_, step)| is_meant(step)).map(|(line, _)| line).collect();
        let text = if lines.is_empty() { "not once".into() } else { numbers::times(lines.len() as u32) };
        Answer { text, lines }
    }

    /// Each completed step that stands, or that no setback can undo, with its line.
    fn standing(&self) -> Vec<(u32, &Step)> {
        let mut unmatched: Vec<&Step> = self.bank.beliefs().completed.iter().collect();
        let mut standing = vec![];
        for line in self.bank.lines().iter().rev() {
            let Event::Completed { step, .. } = &line.entry.event else { continue };
            let at = unmatched.iter().rposition(|it| *it == step);
            if at.map(|at| unmatched.remove(at)).is_some()
                || self.pack.predicates(step).iter().any(Predicate::is_irreversible)
            {
                standing.push((line.index, step));
            }
        }
        standing.reverse();
        standing
    }

    fn done(&self) -> Answer {
        let standing = self.standing();
        let last = &standing[standing.len().saturating_sub(LISTED_STEPS)..];
        let texts: Vec<String> = last.iter().filter_map(|(_, step)| self.pack.say(step)).collect();
        let text = match standing.len() {
            0 => "nothing yet".into(),
            count if count > last.len() => format!("{count} steps, lately: {}", texts.join("; ")),
            _ => texts.join("; "),
        };
        Answer { text, lines: last.iter().map(|(line, _)| *line).collect() }
    }

    fn left(&self, task: &Task) -> Answer {
        let text = match plan::agenda(self.pack, task, self.bank.beliefs()) {
            Ok(plan::Agenda { due: Ok(due), .. }) if due.step.is_none() => "no step".into(),
            Ok(plan::Agenda { due: Ok(due), remaining, .. }) => {
                let texts = [&due].into_iter().chain(remaining.iter()).take(LISTED_STEPS).map(|it| it.text.as_str());
                texts.collect::<Vec<_>>().join("; ")
            }
            Ok(plan::Agenda { due: Err(lacking), .. }) => format!("the next step waits, as {lacking}"),
            Err(why) => why.to_string(),
        };
        Answer { text, lines: self.last_line(Event::is_progress).collect() }
    }
}
