//! From a draft to a subgoal: each slot's value is looked up in the bank.

use gamma_bank::{
    beliefs::{Beliefs, Place},
    doubt::Doubt,
    step::{Argument, Spot, Step, Subgoal, Value},
};
use gamma_evidence::{Predicate, Reference};
use gamma_text::suggestion;
use gamma_world::{geometry::SAME_OBJECT_PX, object::Object};

use crate::{
    naming::{Meaning, meaning},
    own_task,
    pack::Pack,
    script::{Draft, Given, PlanError},
    spec::{Filler, Sentence, SlotType},
};

/// The fields are as in [`crate::plan::Agenda`].
pub struct Grounded {
    pub subgoal: Result<Subgoal, String>,
    pub stand_ins: Vec<Argument>,
    pub doubt: Option<Doubt>,
}

impl Grounded {
    pub fn lacking(why: String) -> Self {
        Self { subgoal: Err(why), stand_ins: vec![], doubt: None }
    }
}

enum Filled {
    Value(Value),
    Object(Meaning),
    Lacking(String),
    Misfit,
}

pub fn ground(pack: &Pack, beliefs: &Beliefs, plan_step: u32, draft: &Draft) -> Result<Grounded, PlanError> {
    let Draft { sentence, fillers } = draft;
    let spec = pack.spec().sentences.get(sentence).ok_or_else(|| own_task::no_such_sentence(pack, sentence))?;
    let misfit = |slot: &str| PlanError(format!("step {plan_step}, `{sentence}`, has no fitting value for `{slot}`"));

    let mut step = Step { sentence: sentence.clone(), arguments: vec![] };
    let mut stand_ins = vec![];
    let mut doubt = None;
    for (slot, kind) in &spec.slots {
        let argument = |value| Argument { slot: slot.clone(), value };
        let filled = match fillers.get(slot).ok_or_else(|| misfit(slot))? {
            Given::Remembered(then) if is_a_place(spec, slot, then, &step, beliefs) => {
                Filled::Value(Value::Spot(Spot::of(then)))
            }
            given => fill(pack, beliefs, kind, given, &step),
        };
        match filled {
            Filled::Value(value) => step.arguments.push(argument(value)),
            Filled::Object(meaning) if matches!(kind, SlotType::Class(name) if pack.classes().is_a(&meaning.best().class, name)) =>
            {
                step.arguments.push(argument(Value::Object(meaning.best().clone())));
                match meaning {
                    Meaning::One(_) => {}
                    Meaning::Any(objects) => stand_ins.extend(objects.into_iter().map(Value::Object).map(argument)),
                    Meaning::Unclear(_, which) => drop(doubt.get_or_insert(which)),
                }
            }
            Filled::Lacking(why) => return Ok(Grounded::lacking(why)),
            Filled::Object(_) | Filled::Misfit => return Err(misfit(slot)),
        }
    }
    if let Some(extra) = fillers.keys().find(|slot| !spec.slots.contains_key(*slot)) {
        let hint = suggestion(extra, spec.slots.keys().map(String::as_str));
        return Err(PlanError(format!("`{sentence}` has no slot `{extra}`; {hint}")));
    }
    let subgoal = pack.subgoal(plan_step, Some(step)).ok_or_else(|| misfit("its text"))?;
    Ok(Grounded { subgoal: Ok(subgoal), stand_ins, doubt })
}

/// `step` has the slots before this one.
fn fill(pack: &Pack, beliefs: &Beliefs, kind: &SlotType, given: &Given, step: &Step) -> Filled {
    let named = |name: &str, taken: &[&Object]| match pack.classes().members(name).collect::<Vec<_>>() {
        classes if classes.is_empty() => Filled::Misfit,
        classes => meaning(beliefs, name, &classes, taken).map_or_else(Filled::Lacking, Filled::Object),
    };
    let is_a_spot = matches!(kind, SlotType::Place | SlotType::FreeSpot);
    match (kind, given) {
        (_, Given::Object(Err(lacking))) if is_a_spot || matches!(kind, SlotType::Class(_)) => {
            Filled::Lacking(lacking.clone())
        }
        (SlotType::Class(_), Given::Object(Ok(object)) | Given::Remembered(object)) => {
            Filled::Object(Meaning::One(object.clone()))
        }
        (SlotType::Class(_), Given::Meant(meaning)) => Filled::Object(meaning.clone()),
        (SlotType::Class(_), Given::Filler(Filler::Name(name))) => {
            named(name, &step.objects().map(|(_, it)| it).collect::<Vec<_>>())
        }
        (_, Given::Spot(spot)) if is_a_spot => Filled::Value(Value::Spot(spot.clone())),
        (_, Given::Object(Ok(object)) | Given::Remembered(object)) if is_a_spot => {
            Filled::Value(Value::Spot(Spot::of(object)))
        }
        // As a place, a name is where the bank first had that object.
        (_, Given::Filler(Filler::Name(name))) if is_a_spot => match named(name, &[]) {
            Filled::Object(meaning) => {
                let object = meaning.best();
                let point = beliefs.past.first_point(object.track).unwrap_or(object.point);
                Filled::Value(Value::Spot(Spot { point, ..Spot::of(object) }))
            }
            other => other,
        },
        (SlotType::OneOf(words), Given::Filler(Filler::Name(word))) if words.contains(word) => {
            Filled::Value(Value::Word(word.clone()))
        }
        (SlotType::AnyWords, Given::Filler(Filler::Name(words))) => Filled::Value(Value::Word(words.clone())),
        (SlotType::Count | SlotType::Times | SlotType::Ordinal, Given::Filler(Filler::Number(n))) => {
            Filled::Value(Value::Number(*n))
        }
        _ => Filled::Misfit,
    }
}

/// Whether a script's `.then`, in an object's slot, stands for where that object was. It does as the target of
/// `resting_on`, once the object is elsewhere or is itself what the step puts there.
fn is_a_place(sentence: &Sentence, slot: &str, then: &Object, step: &Step, beliefs: &Beliefs) -> bool {
    let naming = || sentence.evidence.iter().filter(|it| it.references().contains(&Reference::ObjectSlot(slot)));
    let is_its_target =
        |it: &Predicate| matches!(it, Predicate::RestingOn(_)) && it.references()[0] != Reference::ObjectSlot(slot);
    let has_left = beliefs
        .about(then.track)
        .is_some_and(|now| now.place == Place::Gone || now.object.point.distance(then.point) > SAME_OBJECT_PX);
    naming().next().is_some() && naming().all(is_its_target) && (has_left || step.cites(then))
}
