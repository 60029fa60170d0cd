//! Plans: from an instruction's slots and the bank to a list of steps.

use crate::{
    instruction::Task,
    naming::{Meaning, meaning},
    pack::Pack,
    progress::open_drafts,
    script::{BankView, Draft, Given, MAX_STEPS, PlanError},
    spec::{Budget, Filler, SlotType, Slots, TaskSpec},
};
use gamma_bank::{
    beliefs::{Belief, Beliefs, Place},
    doubt::Doubt,
    step::{Argument, Step, Subgoal, Value},
};
use gamma_text::suggestion;
use gamma_world::{geometry::Pixel, object::Object, stamp::Stamp};
use std::sync::Arc;

/// The steps that the bank does not show completed.
#[derive(Clone, Debug)]
pub struct Agenda {
    /// The first of them, or what the bank lacks to ground it.
    pub due: Result<Subgoal, String>,
    /// Each object that would do as well in a slot of that step, the one that it has included.
    pub stand_ins: Vec<Argument>,
    /// Which object one of its names means, if that is not clear. The step has the best guess.
    pub doubt: Option<Doubt>,
    /// That step's, even while it cannot be grounded.
    pub budget: Budget,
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
    open_steps(pack, task, &drafts(pack, task, &bank)?, &bank, beliefs)
}

/// `asked` is the bank of which the plan asked as it gave the `listed` steps.
pub(crate) fn open_steps(
    pack: &Pack,
    task: &Task,
    listed: &[Draft],
    asked: &BankView,
    beliefs: &Beliefs,
) -> Result<Agenda, PlanError> {
    let has_shrunk = || {
        let at_first = Beliefs { objects: beliefs.at_first_step.clone(), completed: vec![], ..beliefs.clone() };
        let bank = BankView::new(pack.spec(), pack.classes(), &Arc::new(at_first));
        drafts(pack, task, &bank).is_ok_and(|at_first| at_first.len() > listed.len())
    };
    let mut open = open_drafts(pack, listed, beliefs, has_shrunk).peekable();
    let sentence = open.peek().and_then(|draft| pack.spec().sentences.get(&draft.sentence));
    let budget = sentence.map(|it| it.budget).unwrap_or_default();
    let grounded = (beliefs.plan_step()..).zip(open).map(|(plan_step, draft)| ground(pack, beliefs, plan_step, draft));
    let mut grounded = grounded.collect::<Result<Vec<_>, _>>()?.into_iter();

    let Grounded { subgoal: due, stand_ins, doubt } = grounded.next().unwrap_or_else(|| match asked.lacking() {
        Some(lacking) if beliefs.completed.is_empty() => {
            Grounded::lacking(format!("the plan has no step, as {lacking}"))
        }
        _ => {
            let finished = Subgoal { plan_step: beliefs.plan_step(), step: None, text: pack.spec().finished.clone() };
            Grounded { subgoal: Ok(finished), stand_ins: vec![], doubt: None }
        }
    });
    Ok(Agenda { due, stand_ins, doubt, budget, remaining: grounded.map_while(|it| it.subgoal.ok()).collect() })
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
        as_of: Stamp::default(),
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

/// A draft with its objects looked up. The fields are as in [`Agenda`].
struct Grounded {
    subgoal: Result<Subgoal, String>,
    stand_ins: Vec<Argument>,
    doubt: Option<Doubt>,
}

impl Grounded {
    fn lacking(why: String) -> Self {
        Self { subgoal: Err(why), stand_ins: vec![], doubt: None }
    }
}

fn ground(pack: &Pack, beliefs: &Beliefs, plan_step: u32, draft: &Draft) -> Result<Grounded, PlanError> {
    let Draft { sentence, fillers } = draft;
    let sentences = &pack.spec().sentences;
    let Some(spec) = sentences.get(sentence) else {
        let hint = suggestion(sentence, sentences.keys().map(String::as_str));
        return Err(PlanError(format!("`{sentence}` is no sentence; {hint}")));
    };
    let misfit = |slot: &str| PlanError(format!("step {plan_step}, `{sentence}`, has no fitting value for `{slot}`"));

    let mut step = Step { sentence: sentence.clone(), arguments: vec![] };
    let mut stand_ins = vec![];
    let mut doubt = None;
    for (slot, kind) in &spec.slots {
        let value = match (kind, fillers.get(slot).ok_or_else(|| misfit(slot))?.clone()) {
            (SlotType::Class(_), Given::Object(lookup)) => lookup.map(Value::Object),
            (SlotType::Class(_), Given::Filler(Filler::Name(name)))
                if pack.classes().members(&name).next().is_some() =>
            {
                let classes: Vec<&str> = pack.classes().members(&name).collect();
                let taken: Vec<&Object> = step.objects().map(|(_, object)| object).collect();
                meaning(beliefs, &name, &classes, &taken).map(|meaning| match meaning {
                    Meaning::One(object) => Value::Object(object),
                    Meaning::Any(objects) => {
                        let in_slot = |it: &Object| Argument { slot: slot.clone(), value: Value::Object(it.clone()) };
                        stand_ins.extend(objects.iter().map(in_slot));
                        Value::Object(objects[0].clone())
                    }
                    Meaning::Unclear(guess, which) => {
                        doubt.get_or_insert(which);
                        Value::Object(guess)
                    }
                })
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
            (_, Ok(value)) => step.arguments.push(Argument { slot: slot.clone(), value }),
            (_, Err(lacking)) => return Ok(Grounded::lacking(lacking)),
        }
    }
    if let Some(extra) = fillers.keys().find(|slot| !spec.slots.contains_key(*slot)) {
        let hint = suggestion(extra, spec.slots.keys().map(String::as_str));
        return Err(PlanError(format!("`{sentence}` has no slot `{extra}`; {hint}")));
    }
    let subgoal = pack.subgoal(plan_step, Some(step)).ok_or_else(|| misfit("its text"))?;
    Ok(Grounded { subgoal: Ok(subgoal), stand_ins, doubt })
}
