//! What completed steps have brought about must go on holding, unless a later step moves the object again.

use gamma_bank::{event::Event, step::Step};
use gamma_evidence::{Predicate, Reference, Standing};
use gamma_world::object::Object;

use super::fact::Fact;
use crate::witness::{Witness, lets_go};

/// A placed object that is seen to be elsewhere. `running` is the step under way, which may well move it.
pub fn undone(witness: &Witness, running: Option<&Step>) -> Option<Fact> {
    let Witness { pack, window, beliefs } = witness;
    goals(witness).find_map(|(index, object, standing)| {
        let Standing::Undone(detail) = standing else { return None };
        if running.is_some_and(|step| moves(witness, step, object)) {
            return None;
        }
        // Its steps go back as far as the one that took it.
        let earlier = beliefs.completed[..index].iter().enumerate().rev().filter(|(_, step)| step.cites(object));
        let taking = earlier.take_while(|(_, step)| !lets_go(pack, step)).last();
        let plan_step = taking.map_or(index, |(at, _)| at) as u32;
        let event = Event::Displaced { object: window.track_of(object)?.at_rest(), plan_step };
        Some(Fact::seen(event, window.tick.end, "resting_on", detail))
    })
}

/// Why the task cannot be called finished yet, though the bank shows every step completed.
pub fn unsettled(witness: &Witness) -> Option<String> {
    let (_, object, _) = goals(witness).find(|(.., standing)| *standing != Standing::Stands)?;
    Some(format!("the {} is not seen to lie where it was put", object.class))
}

/// For each object that a completed step has placed for good: that step's index, and whether it is still there.
fn goals<'a>(witness: &'a Witness) -> impl Iterator<Item = (usize, &'a Object, Standing)> {
    let mut moved_later: Vec<&Object> = vec![];
    let mut goals = vec![];
    for (index, step) in witness.beliefs.completed.iter().enumerate().rev() {
        let open = |object: &&Object| !moved_later.iter().any(|it| it.is(object));
        if step.objects().any(|(_, object)| open(&object) && moves(witness, step, object)) {
            let context = witness.context(step, None, witness.window.tick.end);
            let found = witness.pack.predicates(step).iter().filter_map(|it| it.as_goal(&context));
            goals.extend(found.filter_map(|(slot, standing)| Some((index, step.object(slot).filter(open)?, standing))));
            let moved = step.objects().map(|(_, object)| object).filter(|it| moves(witness, step, it));
            moved_later.extend(moved.filter(open).collect::<Vec<_>>());
        }
    }
    goals.into_iter()
}

/// Whether the step may move the object. What it only has as a place stays where it is.
fn moves(Witness { pack, .. }: &Witness, step: &Step, object: &Object) -> bool {
    let is_its_subject = |predicate: &Predicate| match predicate.references().first() {
        Some(Reference::ObjectSlot(slot)) => step.object(slot).is_some_and(|it| it.is(object)),
        _ => false,
    };
    pack.predicates(step).iter().any(is_its_subject)
}
