//! The plans that a pack writes out itself: a list of steps, or a script.

use std::sync::Arc;

use gamma_bank::beliefs::{Belief, Beliefs, Place};
use gamma_text::suggestion;
use gamma_world::{geometry::Pixel, object::Object, stamp::Stamp};

use crate::{
    pack::Pack,
    progress::open_drafts,
    script::{BankView, Draft, Given, PlanError},
    spec::{Filler, Slots, TaskSpec},
};

/// A plan that the pack has written out, and that needs no form.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnTask {
    /// The pack's task with this index, by its `steps` or its `script`.
    Listed { index: usize, slots: Slots },
    /// The pack's sentences in words, joined by "then".
    Spelled(Vec<(String, Slots)>),
}

/// Every step of the task, completed or not.
pub fn drafts(pack: &Pack, task: &OwnTask, bank: &BankView) -> Result<Vec<Draft>, PlanError> {
    Ok(match task {
        OwnTask::Spelled(steps) => {
            steps.iter().map(|(sentence, fillers)| fixed(&Slots::new(), sentence, fillers)).collect()
        }
        OwnTask::Listed { index, slots } => match &pack.spec().tasks[*index] {
            spec @ TaskSpec { script: Some(script), .. } => pack.script(script).run(spec, slots, bank.clone())?,
            TaskSpec { steps, .. } => {
                steps.iter().flatten().flatten().map(|(sentence, fillers)| fixed(slots, sentence, fillers)).collect()
            }
        },
    })
}

pub fn drafts_with_no_scene(pack: &Pack, task: &OwnTask) -> Result<Vec<Draft>, PlanError> {
    drafts(pack, task, &BankView::new(pack.spec(), pack.classes(), &one_of_each(pack)))
}

/// Those of the `listed` steps that are still to do. `asked` is the bank of which the plan asked as it gave them.
pub fn open(
    pack: &Pack,
    task: &OwnTask,
    listed: &[Draft],
    asked: &BankView,
    beliefs: &Beliefs,
) -> Vec<Result<Draft, String>> {
    let has_shrunk = || {
        let at_first = Beliefs { objects: beliefs.at_first_step.clone(), completed: vec![], ..beliefs.clone() };
        let bank = BankView::new(pack.spec(), pack.classes(), &Arc::new(at_first));
        drafts(pack, task, &bank).is_ok_and(|at_first| at_first.len() > listed.len())
    };
    let open: Vec<_> = open_drafts(pack, listed, beliefs, has_shrunk).cloned().map(Ok).collect();
    match asked.lacking() {
        Some(lacking) if open.is_empty() && beliefs.completed.is_empty() => {
            vec![Err(format!("the plan has no step, as {lacking}"))]
        }
        _ => open,
    }
}

/// How many steps the task has, and those that are still to do.
pub fn progress(
    pack: &Pack,
    task: &OwnTask,
    beliefs: Beliefs,
) -> Result<(usize, Vec<Result<Draft, String>>), PlanError> {
    let beliefs = Arc::new(beliefs);
    let bank = BankView::new(pack.spec(), pack.classes(), &beliefs);
    let listed = drafts(pack, task, &bank)?;
    Ok((listed.len(), open(pack, task, &listed, &bank, &beliefs)))
}

pub fn no_such_sentence(pack: &Pack, sentence: &str) -> PlanError {
    let hint = suggestion(sentence, pack.spec().own_sentences().map(|(name, _)| name.as_str()));
    PlanError(format!("`{sentence}` is no sentence; {hint}"))
}

/// What stands in for a scene.
pub fn one_of_each(pack: &Pack) -> Arc<Beliefs> {
    let object = |(track, class): (u32, &String)| Object { track, class: class.clone(), point: Pixel::default() };
    let objects = (1..).zip(pack.spec().classes.keys()).map(|it| Belief {
        object: object(it),
        place: Place::Open,
        appeared_in: None,
        as_of: Stamp::default(),
        last_cover: None,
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
