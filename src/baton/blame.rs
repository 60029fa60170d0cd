//! Whose fault a failure is: the boundary's before it, the grasp's that it was left with, or its own.

use crate::{
    Report, SkillMemory, Transitions,
    contract::{Constraint, Entry},
    lesson::{Attempt, Failure, Lesson},
};

/// A transition that is off takes no blame.
pub fn blame(memory: &SkillMemory, report: &Report, what: &str, transitions: Transitions) -> Lesson {
    let Report { subtask, previous, taker, began, skill, .. } = report;
    let rival = memory.rivals(subtask).into_iter().find(|rival| rival.skill == *skill);
    let (to, grasp) = (subtask.clone(), report.grasp());
    match (previous, taker.as_ref().zip(grasp), rival) {
        (_, Some((from, grasp)), Some(rival))
            if transitions.lookahead && rival.form().is_some_and(|form| form != grasp) =>
        {
            return Lesson::Constraint { from: from.clone(), to, constraint: Constraint::Avoid(grasp) };
        }
        (Some(from), None, Some(rival)) if transitions.handoff => {
            let (known, lacking) = (memory.entry(from, subtask), rival.began.map(|it| Entry::between(*began, it)));
            if let Some(entry) = lacking.filter(|lacking| known.and(*lacking) != known) {
                return Lesson::Entry { from: from.clone(), to, entry };
            }
        }
        _ => {}
    }
    Lesson::Failure(Failure { subtask: to, skill: Some(skill.clone()), grasp, what: what.into() })
}

/// What a failure in deployment teaches, for a user who has given leave to keep it.
pub fn write_back(memory: &SkillMemory, episode: &str, report: &Report) -> Option<Attempt> {
    let what = report.outcome.as_ref().err()?;
    Some(Attempt {
        episode: episode.into(),
        stage: format!("\"{}\", in deployment", report.subtask),
        done: vec![],
        failure: Some(what.clone()),
        lessons: vec![blame(memory, report, what, Transitions::default())],
    })
}
