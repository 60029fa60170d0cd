//! Plans: from an instruction's slots and the bank to a list of steps.

use crate::{
    instruction::Task,
    pack::Pack,
    script::{BankView, Draft, Given, MAX_STEPS, PlanError, find},
    spec::{Filler, SlotType, Slots, TaskSpec},
};
use gamma_bank::{
    beliefs::{Belief, Beliefs, Place},
    step::{Argument, Step, Subgoal, Value},
};
use gamma_text::suggestion;
use gamma_world::{geometry::Pixel, object::Object};
use std::sync::Arc;

/// The steps that the bank does not show completed.
#[derive(Clone, Debug)]
pub struct Agenda {
    /// The first of them, or what the bank lacks to ground it.
    pub due: Result<Subgoal, String>,
    /// The later ones, as far as the bank grounds them.
    pub remaining: Arc<[Subgoal]>,
}

/// Every step of the task, completed or not.
pub(crate) fn drafts(pack: &Pack, task: &Task, bank: &BankView) -> Result<Vec<Draft>, PlanError> {
    Ok(match task {
        Task::Joined(tasks) => {
            let mut joined: Vec<Draft> = vec![];
            for task in tasks {
                let next = drafts(pack, task, bank)?;
                // "Pick up the cup, then put the cup on the plate" picks it up once.
                let is_begun = next.len() > 1 && joined.last() == next.first();
                joined.extend(next.into_iter().skip(usize::from(is_begun)));
            }
            joined
        }
        Task::Spelled(steps) => {
            steps.iter().map(|(sentence, fillers)| fixed(&Slots::new(), sentence, fillers)).collect()
        }
        Task::Listed { index, slots } => match &pack.spec().tasks[*index] {
            spec @ TaskSpec { script: Some(script), .. } => pack.script(script).run(spec, slots, bank.clone())?,
            TaskSpec { steps, .. } => {
                steps.iter().flatten().flatten().map(|(sentence, fillers)| fixed(slots, sentence, fillers)).collect()
            }
        },
    })
}

pub fn agenda(pack: &Pack, task: &Task, beliefs: &Arc<Beliefs>) -> Result<Agenda, PlanError> {
    let bank = BankView::new(pack.spec(), pack.classes(), beliefs);
    open_steps(pack, &drafts(pack, task, &bank)?, beliefs)
}

pub(crate) fn open_steps(pack: &Pack, drafts: &[Draft], beliefs: &Beliefs) -> Result<Agenda, PlanError> {
    let mut open = vec![];
    for (plan_step, draft) in (0..).zip(drafts).skip(beliefs.completed.len()) {
        open.push(ground(pack, beliefs, plan_step, draft)?);
    }
    let finished = Subgoal { plan_step: beliefs.plan_step(), step: None, text: pack.spec().finished.clone() };
    let mut open = open.into_iter();
    Ok(Agenda { due: open.next().unwrap_or(Ok(finished)), remaining: open.map_while(Result::ok).collect() })
}

/// Runs the plan of each instruction pattern with no scene, to find its mistakes early.
pub fn rehearse(pack: &Pack) -> Result<(), PlanError> {
    pack.example_tasks().try_for_each(|task| agenda(pack, &task, &one_of_each(pack)).map(drop))
}

/// A task's steps with no scene. Where the bank would choose an object, one stands in for it.
pub fn outline(pack: &Pack, task: &Task) -> Result<Vec<Step>, PlanError> {
    let mut beliefs = one_of_each(pack);
    while let Some(step) = agenda(pack, task, &beliefs)?.due.map_err(PlanError)?.step {
        if beliefs.completed.len() == MAX_STEPS {
            return Err(PlanError(format!("it does not end within {MAX_STEPS} steps")));
        }
        Arc::make_mut(&mut beliefs).completed.push(step);
    }
    Ok(Arc::unwrap_or_clone(beliefs).completed)
}

fn one_of_each(pack: &Pack) -> Arc<Beliefs> {
    let object = |(track, class): (u32, &String)| Object { track, class: class.clone(), point: Pixel::default() };
    let objects = (1..).zip(pack.spec().classes.keys()).map(|it| Belief {
        object: object(it),
        place: Place::Open,
        appeared_in: None,
    });
    Arc::new(Beliefs { objects: objects.collect(), ..Beliefs::default() })
}

fn fixed(slots: &Slots, sentence: &str, fillers: &Slots) -> Draft {
    let given = |filler: &Filler| match filler {
        Filler::Name(name) => Given::Filler(slots.get(name).unwrap_or(filler).clone()),
        Filler::Number(_) => Given::Filler(filler.clone()),
    };
    Draft { sentence: sentence.into(), fillers: fillers.iter().map(|(slot, it)| (slot.clone(), given(it))).collect() }
}

/// The inner error says what the bank lacks to name the step's objects.
fn ground(pack: &Pack, beliefs: &Beliefs, plan_step: u32, draft: &Draft) -> Result<Result<Subgoal, String>, PlanError> {
    let Draft { sentence, fillers } = draft;
    let sentences = &pack.spec().sentences;
    let Some(spec) = sentences.get(sentence) else {
        let hint = suggestion(sentence, sentences.keys().map(String::as_str));
        return Err(PlanError(format!("`{sentence}` is no sentence; {hint}")));
    };
    let misfit = |slot: &str| PlanError(format!("step {plan_step}, `{sentence}`, has no fitting value for `{slot}`"));

    let mut arguments = vec![];
    for (slot, kind) in &spec.slots {
        let value = match (kind, fillers.get(slot).ok_or_else(|| misfit(slot))?.clone()) {
            (SlotType::Class(_), Given::Object(lookup)) => lookup.map(Value::Object),
            (SlotType::Class(_), Given::Filler(Filler::Name(name)))
                if pack.classes().members(&name).next().is_some() =>
            {
                find(beliefs, &name, &pack.classes().members(&name).collect::<Vec<_>>()).map(Value::Object)
            }
            (SlotType::OneOf(words), Given::Filler(Filler::Name(word))) if words.contains(&word) => {
                Ok(Value::Word(word))
            }
            (SlotType::Count | SlotType::Times | SlotType::Ordinal, Given::Filler(Filler::Number(n))) => {
                Ok(Value::Number(n))
            }
            _ => return Err(misfit(slot)),
        };
        match (kind, value) {
            (SlotType::Class(name), Ok(Value::Object(object))) if !pack.classes().is_a(&object.class, name) => {
                return Err(misfit(slot));
            }
            (_, Ok(value)) => arguments.push(Argument { slot: slot.clone(), value }),
            (_, Err(lacking)) => return Ok(Err(lacking)),
        }
    }
    if let Some(extra) = fillers.keys().find(|slot| !spec.slots.contains_key(*slot)) {
        let hint = suggestion(extra, spec.slots.keys().map(String::as_str));
        return Err(PlanError(format!("`{sentence}` has no slot `{extra}`; {hint}")));
    }
    let subgoal = pack.subgoal(plan_step, Some(Step { sentence: sentence.clone(), arguments }));
    subgoal.map(Ok).ok_or_else(|| misfit("its text"))
}
