//! Which of a plan's steps have been done. A script's list may change with the bank, so they are found by identity.

use gamma_bank::{
    beliefs::{Beliefs, Place},
    step::{Step, Value},
};
use gamma_evidence::Predicate;
use gamma_world::{classes::ClassTable, object::Object};

use crate::{
    pack::Pack,
    script::{Draft, Given},
    spec::Filler,
};

/// The drafts that no completed step accounts for, in order.
///
/// `has_shrunk` says whether the plan had more steps before any was completed. It is seldom asked, as it runs the plan.
pub fn open_drafts<'a>(
    pack: &Pack,
    drafts: &'a [Draft],
    beliefs: &Beliefs,
    has_shrunk: impl FnOnce() -> bool,
) -> impl Iterator<Item = &'a Draft> {
    let classes = pack.classes();
    let mut is_done = vec![false; drafts.len()];
    let mut first_open = 0;
    let mut unlisted = vec![];
    for (index, step) in beliefs.completed.iter().enumerate() {
        match (first_open..drafts.len()).find(|&at| !is_done[at] && is_done_by(classes, &drafts[at], step)) {
            Some(at) => is_done[at] = true,
            None => unlisted.push((index, step)),
        }
        first_open += is_done[first_open..].iter().take_while(|done| **done).count();
    }
    // A script that asks for "the leftmost cup" names another once that cup has been moved. Its step is done all the
    // same. A list of what is left to do has lost that step, though, and what follows has moved up.
    let is_gone = |object: &Object| beliefs.about(object.track).is_some_and(|belief| belief.place == Place::Gone);
    unlisted.retain(|(index, step)| {
        drafts.get(*index).is_some_and(|draft| draft.sentence == step.sentence)
            && !step.objects().any(|(_, object)| is_gone(object))
    });
    if !unlisted.is_empty() && !has_shrunk() {
        unlisted.into_iter().for_each(|(index, _)| is_done[index] = true);
    }
    // A bottle that is dropped must be taken again, but what it has poured stays poured.
    let is_irreversible = |step: &&Step| pack.predicates(step).iter().any(Predicate::is_irreversible);
    for step in beliefs.taken_back.iter().filter(is_irreversible) {
        if let Some(at) = (0..drafts.len()).find(|&at| !is_done[at] && is_done_by(classes, &drafts[at], step)) {
            is_done[at] = true;
        }
    }
    drafts.iter().zip(is_done).filter(|(_, is_done)| !is_done).map(|(draft, _)| draft)
}

fn is_done_by(classes: &ClassTable, draft: &Draft, step: &Step) -> bool {
    draft.sentence == step.sentence
        && step.arguments.iter().all(|argument| match (draft.fillers.get(&argument.slot), &argument.value) {
            (Some(Given::Filler(Filler::Name(name))), Value::Object(done)) => classes.is_a(&done.class, name),
            (Some(Given::Filler(Filler::Name(word))), Value::Word(done)) => word == done,
            (Some(Given::Filler(Filler::Number(number))), Value::Number(done)) => number == done,
            (Some(_), Value::Spot(_)) => true,
            (Some(Given::Object(Ok(object)) | Given::Remembered(object)), Value::Object(done)) => {
                object.track == done.track || done.track == Object::UNBOUND
            }
            // Lifting a cover takes away the very line that named it.
            (Some(Given::Object(Err(_))), Value::Object(_)) => true,
            _ => false,
        })
}
