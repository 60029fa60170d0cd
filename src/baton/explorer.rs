//! Each subtask alone, and then outward, pair by pair. All that it knows is in the memory, so it resumes from there.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    Brief, Memory, Report, Subtask,
    agent::{Agent, Draft, Request},
    blame::blame,
    contract::Constraint,
    lesson::{Attempt, Failure, Lesson, Rival},
    posture::Direction,
    skill::Skill,
    subtask::taker,
};

/// A known skill that has failed this often in one stage, by its own fault, gets a rival.
const FAILURES_TO_REPLACE: usize = 2;

/// One episode.
pub struct Trial {
    /// The scene is to be as these steps leave it, with the arm at home.
    pub after: Vec<String>,
    pub instruction: String,
    pub briefs: Vec<Brief>,
}

impl Trial {
    pub fn new(chain: &[Subtask], steps: Range<usize>, briefs: Vec<Brief>) -> Self {
        let words = |steps: &[Subtask]| steps.iter().map(|it| it.words.clone()).collect::<Vec<_>>();
        Self { after: words(&chain[..steps.start]), instruction: words(&chain[steps]).join(", then "), briefs }
    }
}

/// What a live graph's Baton is told of a trial, and what it answers.
#[derive(Serialize, Deserialize)]
pub struct Playbook {
    pub robot: String,
    pub briefs: Vec<Brief>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Played {
    pub episode: String,
    /// Up to the first step that fails.
    pub reports: Vec<Report>,
    /// Why a step was not tried, or was cut short.
    pub refusal: Option<String>,
}

impl Played {
    pub fn has_failed(&self) -> bool {
        self.reports.iter().any(|report| report.outcome.is_err())
    }

    /// One that ended for any other cause than a skill teaches nothing.
    pub fn ensure_whole(self, trial: &Trial) -> Result<Self> {
        let why = self.refusal.as_deref().unwrap_or("the episode ended before its steps did");
        ensure!(self.has_failed() || self.reports.len() == trial.briefs.len(), "{why}");
        Ok(self)
    }
}

pub trait Bench {
    fn attempt(&mut self, trial: &Trial) -> Result<Played>;
}

#[derive(Debug, PartialEq)]
pub enum Ending {
    Solved,
    /// The stage that has spent its budget.
    Exhausted(String),
}

pub struct Explorer<'a> {
    pub chain: &'a [Subtask],
    pub memory: &'a mut Memory,
    pub agent: &'a mut dyn Agent,
    pub bench: &'a mut dyn Bench,
    /// It returns once an attempt is stored.
    pub journal: &'a mut dyn FnMut(&Attempt) -> Result<()>,
    /// Attempts for each stage.
    pub budget: u32,
}

impl Explorer<'_> {
    pub fn explore(&mut self) -> Result<Ending> {
        let alone = (0..self.chain.len()).map(|at| (self.alone(at), format!("\"{}\"", self.chain[at].kind)));
        let mut stages: Vec<(Range<usize>, String)> = alone.collect();
        // No unit can start with something in the hand, as no reset puts it there.
        let mut starts: Vec<usize> = (0..self.chain.len()).filter(|at| taker(&self.chain[..*at]).is_none()).collect();
        while starts.len() > 1 {
            for (pair, end) in starts.chunks(2).zip(starts.iter().copied().step_by(2).skip(1).chain([self.chain.len()]))
            {
                let [start, meeting] = *pair else { continue };
                let [from, to] = [meeting - 1, meeting].map(|at| &self.chain[at].kind);
                stages.push((start..end, format!("the boundary from \"{from}\" to \"{to}\"")));
            }
            starts = starts.into_iter().step_by(2).collect();
        }
        for (steps, stage) in stages {
            if let exhausted @ Ending::Exhausted(_) = self.secure(steps, &stage)? {
                return Ok(exhausted);
            }
        }
        Ok(Ending::Solved)
    }

    /// The fewest steps that can be run to try this one.
    fn alone(&self, at: usize) -> Range<usize> {
        taker(&self.chain[..at]).map_or(at, |taker| self.alone(taker).start)..at + 1
    }

    fn secure(&mut self, steps: Range<usize>, stage: &str) -> Result<Ending> {
        let (mut spent, mut own_failures) = (0, vec![]);
        loop {
            let (mut briefs, forms) = self.schedule(steps.clone());
            let lacking = Some(steps.start + briefs.len()).filter(|at| steps.contains(at));
            let is_worn = |at: &usize| own_failures.iter().filter(|it| *it == at).count() >= FAILURES_TO_REPLACE;
            let is_crossed =
                self.chain[steps.clone()].windows(2).all(|it| self.memory.has_crossed(&it[0].kind, &it[1].kind));
            match lacking {
                None if is_crossed => return Ok(Ending::Solved),
                _ if spent == self.budget => return Ok(Ending::Exhausted(stage.into())),
                Some(at) if at + 1 < steps.end => {
                    let stage = format!("\"{}\", for the steps after it", self.chain[at].kind);
                    match self.secure(self.alone(at), &stage)? {
                        Ending::Solved => continue,
                        exhausted => return Ok(exhausted),
                    }
                }
                _ => spent += 1,
            }

            let (drafted, mut attempt) = (lacking.or(steps.clone().find(is_worn)), Attempt::default());
            let mut replaced = None;
            if let Some(at) = drafted {
                let grasp = taker(&self.chain[..at]).and_then(|_| forms[at - steps.start - 1]);
                if let Some(skill) = self.draft(at, grasp, &mut attempt)? {
                    let brief = self.brief(steps.start, at, skill, "it is being explored".into());
                    let place = at - steps.start;
                    replaced = briefs.splice(place..briefs.len().min(place + 1), [brief]).next().map(|it| it.skill);
                }
            }
            if attempt.lessons.is_empty() {
                let trial = Trial::new(self.chain, steps.clone(), briefs);
                let Played { episode, reports, .. } = self.bench.attempt(&trial)?.ensure_whole(&trial)?;
                attempt.episode = episode;
                for (at, report) in steps.clone().zip(&reports) {
                    let draft = (Some(at) == drafted).then(|| replaced.take());
                    self.learn(at, report, draft, &mut attempt);
                    own_failures.retain(|it| *it != at || report.outcome.is_err());
                    let is_own = report.outcome.is_err() && matches!(attempt.lessons.last(), Some(Lesson::Failure(_)));
                    own_failures.extend(is_own.then_some(at));
                }
            }
            attempt.stage = stage.into();
            (self.journal)(&attempt)?;
            self.memory.attempts.push(attempt);
        }
    }

    /// Up to the first step that has no fitting rival. With each, where it leaves the hand pointing.
    fn schedule(&self, steps: Range<usize>) -> (Vec<Brief>, Vec<Option<Direction>>) {
        let (mut briefs, mut forms) = (vec![], Vec::<Option<Direction>>::new());
        for at in steps.clone() {
            let grasp = taker(&self.chain[..at]).and_then(|_| *forms.last()?);
            let Ok((rival, reason)) = self.memory.schedule(&self.chain[at], &self.chain[at + 1..], grasp) else {
                break;
            };
            briefs.push(self.brief(steps.start, at, rival.skill.clone(), reason));
            forms.push(rival.form().or(grasp));
        }
        (briefs, forms)
    }

    fn brief(&self, first: usize, at: usize, skill: Skill, reason: String) -> Brief {
        let entry = (at > first).then(|| self.memory.entry(&self.chain[at - 1].kind, &self.chain[at].kind));
        Brief { entry: entry.unwrap_or_default(), skill, reason }
    }

    fn constraints(&self, at: usize) -> Vec<Constraint> {
        self.memory.demands(&self.chain[at], &self.chain[at + 1..]).into_iter().map(|(_, it)| it).collect()
    }

    /// With no skill, `attempt` has the lesson in its place.
    fn draft(&mut self, at: usize, grasp: Option<Direction>, attempt: &mut Attempt) -> Result<Option<Skill>> {
        let (subtask, taker) = (&self.chain[at], taker(&self.chain[..at]));
        let failures = self.memory.failures(&subtask.kind).into_iter().filter(|it| it.grasp == grasp).collect();
        let request =
            Request { subtask, is_carrying: taker.is_some(), grasp, constraints: self.constraints(at), failures };
        let to = subtask.kind.clone();
        let (what, constraint) = match (self.agent.draft(&request)?, taker.zip(grasp)) {
            (Draft::Skill(skill), _) => return Ok(Some(skill)),
            (Draft::OtherGrasp, Some((taker, grasp))) => {
                let (from, constraint) = (self.chain[taker].kind.clone(), Constraint::Avoid(grasp));
                (
                    format!("no way is left with the hand pointing {grasp}"),
                    Some(Lesson::Constraint { from, to: to.clone(), constraint }),
                )
            }
            (Draft::OtherGrasp, None) => ("another grasp was asked for, and none can be ruled out".into(), None),
            (Draft::Broken(why), _) => (why, None),
        };
        attempt.failure = Some(what.clone());
        attempt.lessons.push(constraint.unwrap_or(Lesson::Failure(Failure { subtask: to, skill: None, grasp, what })));
        Ok(None)
    }

    /// `draft` is `Some` for the step that was being explored, with the skill that it would replace.
    fn learn(&self, at: usize, report: &Report, draft: Option<Option<Skill>>, attempt: &mut Attempt) {
        let subtask = report.subtask.clone();
        let outcome = report.outcome.clone().and_then(|(skill, form)| {
            let broken = self.constraints(at).into_iter().find(|it| !it.allows(Some(form)));
            broken.map_or(Ok((skill, form)), |it| Err(format!("it worked, but it {it}")))
        });
        let (skill, form) = match outcome {
            Ok(worked) => worked,
            Err(what) => {
                attempt.lessons.push(blame(self.memory, report, &what));
                attempt.failure.get_or_insert(if attempt.done.is_empty() {
                    what
                } else {
                    format!("\"{subtask}\": {what}")
                });
                return;
            }
        };
        attempt.done.extend(attempt.failure.is_none().then(|| subtask.clone()));
        let Some(replaced) = draft else { return };
        attempt.lessons.extend(replaced.map(|skill| Lesson::Retired { subtask: subtask.clone(), skill }));
        attempt.lessons.push(Lesson::Rival(Rival {
            subtask: subtask.clone(),
            skill,
            began: Some(report.began),
            ended: Some(form),
        }));
        if let Some((from, grasp)) = report.taker.clone().zip(report.grasp())
            && matches!(self.memory.constraints(&from, &subtask).last(), Some(Constraint::Avoid(_)))
        {
            attempt.lessons.push(Lesson::Constraint { from, to: subtask, constraint: Constraint::Need(grasp) });
        }
    }
}
