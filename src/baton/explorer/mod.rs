//! Trying a chain's stages until each works. All that the explorer knows is in the memory, so it resumes from there.

mod stage;

use std::collections::VecDeque;

use anyhow::Result;
use stage::Stage;

use crate::{
    Brief, Report, SkillMemory, Subtask, Transitions,
    agent::{Agent, Draft, Request},
    blame::blame,
    contract::{Constraint, Entry},
    lesson::{Attempt, Failure, Lesson, Rival},
    posture::Direction,
    skill::Skill,
    subtask::taker,
    trial::{Bench, TrialPlan},
};

#[derive(Debug, PartialEq)]
pub enum Ending {
    Solved,
    /// The stage that has spent its budget.
    Exhausted(String),
}

pub struct Explorer<'a> {
    pub chain: &'a [Subtask],
    pub memory: &'a mut SkillMemory,
    pub agent: &'a mut dyn Agent,
    pub bench: &'a mut dyn Bench,
    /// Stores an attempt, and returns once it is stored.
    pub journal: &'a mut dyn FnMut(&Attempt) -> Result<()>,
    /// Attempts for each stage.
    pub budget: u32,
    /// An ablation learns nothing about a transition that is off, and must find skills that work without it.
    pub transitions: Transitions,
}

/// How one step of the chain is to be done in the next attempt.
struct Planned {
    step: usize,
    entry: Entry,
    /// Where the hand points as the step begins, if it carries something.
    grasp: Option<Direction>,
    /// The memory's rival and the reason for it, if one fits.
    known: Option<(Skill, String)>,
    /// The agent's new skill, which is tried in place of the known one.
    draft: Option<Skill>,
}

impl Planned {
    fn brief(&self) -> Option<Brief> {
        let (skill, reason) = match &self.draft {
            Some(draft) => (draft.clone(), "it is being explored".into()),
            None => self.known.clone()?,
        };
        Some(Brief { entry: self.entry, skill, reason })
    }
}

impl Explorer<'_> {
    pub fn explore(&mut self) -> Result<Ending> {
        let mut agenda = VecDeque::from(Stage::all(self.chain));
        while let Some(stage) = agenda.front_mut() {
            let plan = self.plan(stage);
            let without_skill = plan.iter().find(|it| it.known.is_none()).map(|it| it.step);
            if without_skill.is_none() && self.has_crossed(stage) {
                agenda.pop_front();
                continue;
            }
            if stage.attempts == self.budget {
                return Ok(Ending::Exhausted(stage.name.clone()));
            }
            if let Some(step) = without_skill
                && !stage.ends_with(step)
            {
                agenda.push_front(Stage::detour(self.chain, step));
                continue;
            }
            stage.attempts += 1;
            let attempt = Attempt { stage: stage.name.clone(), ..self.attempt(stage, plan)? };
            (self.journal)(&attempt)?;
            self.memory.attempts.push(attempt);
        }
        Ok(Ending::Solved)
    }

    /// Whether every boundary within the stage has been crossed, in any episode.
    fn has_crossed(&self, stage: &Stage) -> bool {
        self.chain[stage.steps.clone()].windows(2).all(|pair| self.memory.has_crossed(&pair[0].kind, &pair[1].kind))
    }

    /// The stage's steps, up to and with the first for which no rival fits.
    fn plan(&self, stage: &Stage) -> Vec<Planned> {
        let mut plan = vec![];
        let mut previous: Option<&Subtask> = None;
        let mut pointing = None;
        for step in stage.steps.clone() {
            let subtask = &self.chain[step];
            let entry = match previous {
                Some(previous) if self.transitions.handoff => self.memory.entry(&previous.kind, &subtask.kind),
                _ => Entry::default(),
            };
            let grasp = if self.taker_before(step).is_some() { pointing } else { None };
            let Ok((rival, reason)) = self.memory.schedule(subtask, self.steps_after(step), grasp) else {
                plan.push(Planned { step, entry, grasp, known: None, draft: None });
                break;
            };
            plan.push(Planned { step, entry, grasp, known: Some((rival.skill.clone(), reason)), draft: None });
            previous = Some(subtask);
            pointing = rival.form().or(grasp);
        }
        plan
    }

    /// At most one step gets a new skill: the one that has none, or else the first that keeps failing.
    fn attempt(&mut self, stage: &mut Stage, mut plan: Vec<Planned>) -> Result<Attempt> {
        let without_skill = plan.iter().position(|it| it.known.is_none());
        if let Some(at) = without_skill.or_else(|| plan.iter().position(|it| stage.keeps_failing(it.step))) {
            match self.draft(&plan[at])? {
                Draft::Skill(skill) => plan[at].draft = Some(skill),
                Draft::OtherGrasp => return Ok(self.give_up_the_grasp(&plan[at], &plan[..at])),
                Draft::Broken(why) => return Ok(self.fail_without_a_skill(&plan[at], why)),
            }
        }
        self.play(stage, &plan)
    }

    fn draft(&mut self, &Planned { step, grasp, .. }: &Planned) -> Result<Draft> {
        let subtask = &self.chain[step];
        let failures = self.memory.failures(&subtask.kind).into_iter().filter(|it| it.grasp == grasp).collect();
        let is_carrying = self.taker_before(step).is_some();
        let constraints = self.constraints(step);
        self.agent.draft(&Request { subtask, is_carrying, grasp, constraints, failures })
    }

    /// The agent has no way left with the object held so. That becomes a constraint on the step that took it.
    /// With no lookahead there is nothing to hold a constraint, so that step's skill is given up for every task.
    fn give_up_the_grasp(&self, planned: &Planned, earlier: &[Planned]) -> Attempt {
        let taken_in = taker(&self.chain[..planned.step]);
        let taking = earlier.iter().find(|it| Some(it.step) == taken_in);
        let (Some(Planned { step, known: Some((skill, _)), .. }), Some(grasp)) = (taking, planned.grasp) else {
            return self.fail_without_a_skill(planned, "another grasp was asked for, and none can be ruled out".into());
        };
        let (from, to) = (self.chain[*step].kind.clone(), self.chain[planned.step].kind.clone());
        let what = format!("no way is left with the hand pointing {grasp}");
        let lessons = if self.transitions.lookahead {
            vec![Lesson::Constraint { from, to, constraint: Constraint::Avoid(grasp) }]
        } else {
            let failure =
                Failure { subtask: from.clone(), skill: Some(skill.clone()), grasp: None, what: what.clone() };
            vec![Lesson::Failure(failure), Lesson::Retired { subtask: from, skill: skill.clone() }]
        };
        Attempt { failure: Some(what), lessons, ..Attempt::default() }
    }

    fn fail_without_a_skill(&self, &Planned { step, grasp, .. }: &Planned, what: String) -> Attempt {
        let failure = Failure { subtask: self.chain[step].kind.clone(), skill: None, grasp, what: what.clone() };
        Attempt { failure: Some(what), lessons: vec![Lesson::Failure(failure)], ..Attempt::default() }
    }

    /// Runs the plan as one episode, and draws the lessons of each step.
    fn play(&mut self, stage: &mut Stage, plan: &[Planned]) -> Result<Attempt> {
        let trial = TrialPlan::new(self.chain, stage.steps.clone(), plan.iter().filter_map(Planned::brief).collect());
        let played = self.bench.attempt(&trial)?.ensure_whole(&trial)?;
        let mut attempt = Attempt { episode: played.episode, ..Attempt::default() };
        for (planned, report) in plan.iter().zip(&played.reports) {
            self.learn(planned, report, &mut attempt);
            if report.outcome.is_ok() {
                stage.note_success(planned.step);
            } else if matches!(attempt.lessons.last(), Some(Lesson::Failure(_))) {
                stage.note_own_failure(planned.step);
            }
        }
        Ok(attempt)
    }

    fn learn(&self, planned: &Planned, report: &Report, attempt: &mut Attempt) {
        match self.outcome(planned.step, report) {
            Ok((skill, form)) => {
                if attempt.failure.is_none() {
                    attempt.done.push(report.subtask.clone());
                }
                if planned.draft.is_some() {
                    attempt.lessons.extend(self.adopt(planned, report, skill, form));
                }
            }
            Err(what) => {
                attempt.lessons.push(blame(self.memory, report, &what, self.transitions));
                let failure = if attempt.done.is_empty() { what } else { format!("\"{}\": {what}", report.subtask) };
                attempt.failure.get_or_insert(failure);
            }
        }
    }

    /// A skill that has worked fails all the same if it leaves the hand as a later step cannot use it.
    fn outcome(&self, step: usize, report: &Report) -> Result<(Skill, Direction), String> {
        let (skill, form) = report.outcome.clone()?;
        match self.constraints(step).into_iter().find(|it| !it.allows(Some(form))) {
            Some(broken) => Err(format!("it worked, but it {broken}")),
            None => Ok((skill, form)),
        }
    }

    /// The lessons of a draft that has worked.
    fn adopt(&self, planned: &Planned, report: &Report, skill: Skill, form: Direction) -> Vec<Lesson> {
        let subtask = || report.subtask.clone();
        let mut lessons = vec![];
        if let Some((replaced, _)) = &planned.known {
            lessons.push(Lesson::Retired { subtask: subtask(), skill: replaced.clone() });
        }
        lessons.push(Lesson::Rival(Rival { subtask: subtask(), skill, began: Some(report.began), ended: Some(form) }));
        // Another grasp has been ruled out for this step, so the one that works is needed from now on.
        if let Some((from, grasp)) = report.taker.clone().zip(report.grasp())
            && matches!(self.memory.constraints(&from, &report.subtask).last(), Some(Constraint::Avoid(_)))
        {
            lessons.push(Lesson::Constraint { from, to: subtask(), constraint: Constraint::Need(grasp) });
        }
        lessons
    }

    /// What the later steps ask of this one.
    fn constraints(&self, step: usize) -> Vec<Constraint> {
        self.memory.demands(&self.chain[step], self.steps_after(step)).into_iter().map(|(_, it)| it).collect()
    }

    /// The subtask that took what the hand holds as this step begins.
    fn taker_before(&self, step: usize) -> Option<&Subtask> {
        taker(&self.chain[..step]).map(|taker| &self.chain[taker])
    }

    /// Those that may have a say in how this step is done.
    fn steps_after(&self, step: usize) -> &[Subtask] {
        if self.transitions.lookahead { &self.chain[step + 1..] } else { &[] }
    }
}
