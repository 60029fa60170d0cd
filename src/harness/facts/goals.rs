//! What completed steps have brought about must go on holding, unless a later step moves the object again.

use gamma_bank::{doubt::Doubt, event::Event, step::Step};
use gamma_evidence::{Grip, Predicate, Reference, Standing};
use gamma_world::{classes::Role, object::Object, window::Track};

use super::fact::Fact;
use crate::witness::{Witness, lets_go};

/// A placed object that is seen to be elsewhere. `running` is the step under way, which may well move it.
pub fn undone(witness: &Witness, running: Option<&Step>) -> Option<Fact> {
    let Witness { pack, window, beliefs } = witness;
    goals(witness, running).find_map(|(index, object, standing)| {
        let Standing::Undone(detail) = standing else { return None };
        if running.is_some_and(|step| moves(witness, step, object)) {
            return None;
        }
        // Its steps go back as far as the one that took it.
        let earlier = beliefs.completed[..index].iter().enumerate().rev().filter(|(_, step)| step.cites(object));
        let since_last_release = earlier.take_while(|(_, step)| !lets_go(pack, step));
        let taking = since_last_release.filter(|(_, step)| moves(witness, step, object)).last();
        let plan_step = taking.map_or(index, |(at, _)| at).max(beliefs.restart) as u32;
        let event = Event::Displaced { object: window.track_of(object)?.at_rest(), plan_step };
        Some(Fact::seen(event, window.tick.end, "resting_on", detail))
    })
}

/// Why the task cannot be called finished yet, though the bank shows every step completed.
pub fn unsettled(witness: &Witness) -> Option<String> {
    let (_, object, _) =
        goals(witness, None).find(|(.., standing)| matches!(standing, Standing::Unsettled | Standing::Undone(_)))?;
    Some(format!("the {} is not seen to lie where it was put", object.class))
}

/// The same, where nothing speaks against the goal, and so the operator's word may settle it.
pub fn unconfirmed(witness: &Witness) -> Option<String> {
    goals(witness, None).find_map(|(index, Object { class, .. }, standing)| match standing {
        Standing::Settling => Some(format!("the {class} has not come to rest where it was put")),
        Standing::Hidden if !may_be_shut_in(witness, index) => {
            Some(format!("the {class} cannot be seen where it was put; clear the view, or confirm that it is there"))
        }
        _ => None,
    })
}

/// An open doubt whether an object that has been placed for good is the right one.
pub fn doubted(witness: &Witness) -> Option<Doubt> {
    goals(witness, None).find_map(|(_, object, _)| witness.beliefs.doubt_of(object))
}

/// Whether a later step than the one with this index has worked something right beside its place. That may have been
/// the handle of its drawer, or its door.
fn may_be_shut_in(Witness { pack, window, beliefs }: &Witness, index: usize) -> bool {
    let carries = |step: &Step| {
        pack.predicates(step)
            .iter()
            .any(|it| it.is_a_placing() || matches!(it.grip(), Grip::Takes { .. } | Grip::Lifts { .. }))
    };
    let tracks_of = |step: &Step| -> Vec<&Track> { step.objects().filter_map(|(_, it)| window.track_of(it)).collect() };
    let shut_in = tracks_of(&beliefs.completed[index]);
    let is_beside = |handle: &Track| shut_in.iter().any(|it| it.rest_bounds().gap(handle.rest_bounds()) <= it.size);
    let mut handles = beliefs.completed[index + 1..].iter().filter(|step| !carries(step)).flat_map(tracks_of);
    handles.any(is_beside)
}

/// For each object that a completed step has placed for good: that step's index, and whether it is still there.
fn goals<'a>(witness: &'a Witness, running: Option<&Step>) -> impl Iterator<Item = (usize, &'a Object, Standing)> {
    let mut moved_later: Vec<&Object> = vec![];
    let mut is_a_cover_moved_later = running.is_some_and(|step| moves_a_cover(witness, step));
    let mut goals = vec![];
    // What was asked for before the plan began anew no longer is.
    for (index, step) in witness.beliefs.completed.iter().enumerate().skip(witness.beliefs.restart).rev() {
        let open = |object: &&Object| {
            !moved_later.iter().any(|it| it.is(object)) && !witness.beliefs.displaced.contains(&object.track)
        };
        if let Some((_, placed)) = step.objects().find(|(_, object)| open(object) && moves(witness, step, object)) {
            let completed_at = witness.beliefs.last_handled.get(&placed.track).copied().unwrap_or_default();
            let context = witness.context(step, None, completed_at);
            let is_meant_to_last = |it: &&Predicate| !(is_a_cover_moved_later && matches!(it, Predicate::Covered(_)));
            let is_measured = |_: &&Predicate| !witness.beliefs.vouched.contains(step);
            let lasting = witness.pack.predicates(step).iter().filter(is_meant_to_last).filter(is_measured);
            let found = lasting.filter_map(|it| it.as_goal(&context));
            goals.extend(found.filter_map(|(slot, standing)| Some((index, step.object(slot).filter(open)?, standing))));
            let moved = step.objects().map(|(_, object)| object).filter(|it| moves(witness, step, it));
            moved_later.extend(moved.filter(open).collect::<Vec<_>>());
        }
        is_a_cover_moved_later |= moves_a_cover(witness, step);
    }
    goals.into_iter()
}

fn moves_a_cover(witness: &Witness, step: &Step) -> bool {
    let is_a_cover = |object: &Object| witness.pack.classes().role(&object.class) == Some(Role::Cover);
    step.objects().any(|(_, object)| is_a_cover(object) && moves(witness, step, object))
}

/// Whether the step may move the object. What it only has as a place stays where it is.
fn moves(Witness { pack, .. }: &Witness, step: &Step, object: &Object) -> bool {
    let is_its_subject = |predicate: &Predicate| match predicate.references().first() {
        Some(Reference::ObjectSlot(slot)) => step.object(slot).is_some_and(|it| it.is(object)),
        _ => false,
    };
    pack.predicates(step).iter().filter(|predicate| predicate.displaces()).any(is_its_subject)
}
