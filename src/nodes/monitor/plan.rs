//! The plan with its progress: the steps that stand in the bank, and then those of the last decision.

use gamma_bank::{Bank, event::Event, step::Step};
use gamma_evidence::summary;
use gamma_harness::decision::Decision;
use gamma_storage::overview::{PlanStep, Progress};

pub fn plan(bank: &Bank, decision: &Decision) -> Vec<PlanStep> {
    let step = |progress, text: &str| PlanStep { progress, text: text.into(), awaiting: String::new() };
    let beliefs = bank.beliefs();
    let mut plan: Vec<PlanStep> = beliefs.completed.iter().map(|it| step(Progress::Done, wording(bank, it))).collect();

    // While the arm holds there is no subgoal. The step that is due is then the attempt's, or the first that remains.
    let attempt = decision.state.attempt.as_ref();
    let mut due = decision.subgoal.iter().chain(attempt.map(|it| &it.subgoal)).chain(decision.remaining.iter());
    let current = match (due.next(), &decision.hold) {
        (Some(current), _) if current.step.is_some() => current,
        (None, Some(hold)) => {
            plan.push(PlanStep { awaiting: hold.reason().into(), ..step(Progress::Current, "(not known yet)") });
            return plan;
        }
        _ => return plan,
    };
    let awaiting = attempt.map_or(String::new(), |it| summary(&it.evidence));
    plan.push(PlanStep { awaiting, ..step(Progress::Current, &current.text) });
    let later = due.filter(|it| it.step.is_some() && it.plan_step > current.plan_step);
    plan.extend(later.map(|it| step(Progress::Later, &it.text)));
    plan
}

/// The monitor has no pack, so a completed step is worded as its line is.
fn wording<'a>(bank: &'a Bank, completed: &Step) -> &'a str {
    let mut entries = bank.lines().iter().map(|line| &line.entry);
    let entry = entries.rfind(|entry| matches!(&entry.event, Event::Completed { step, .. } if step == completed));
    entry.map_or("", |entry| entry.text.trim_start_matches("completed: "))
}
