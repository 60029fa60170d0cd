//! Reading a form back as steps, with no scene.

use std::{collections::BTreeMap, fmt};

use gamma_evidence::Predicate;
use gamma_world::classes::Role;

use super::{
    types::{Action, Amount, Condition, Filter, Form, Replay, Thing, ThingId},
    walk::{Actor, Call, Stage, Walk},
};
use crate::{
    numbers,
    own_task::{self, OwnTask},
    pack::Pack,
    script::{Given, PlanError},
    spec::{Filler, Hand, Sentence, SlotType},
    template::Part,
    verbs::{self, LIBRARY},
};

/// A step as a person reads it before anything moves.
#[derive(Clone, Debug, PartialEq)]
pub struct ReadStep {
    pub text: String,
    /// Whether predicates can complete it. If not, the operator ends it, or a model that writes the bank.
    pub is_verified: bool,
}

impl fmt::Display for ReadStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        if self.is_verified { Ok(()) } else { f.write_str(" (not verified: the operator ends it)") }
    }
}

/// With no pack, the library's verbs are taken to have a bench that measures all they need. `held` is the class of
/// what the hand holds at first.
pub fn sketch(
    pack: Option<&Pack>,
    form: &Form,
    held: Option<(&str, Option<ThingId>)>,
) -> Result<Vec<ReadStep>, PlanError> {
    if let Some(thing) = form.circular_thing() {
        return Err(PlanError(format!("{} and its place are each told by the other; name one of them", thing.words)));
    }
    let mut stage = Sketch::new(pack, form);
    let held = held.map(|(class, thing)| match thing {
        Some(thing) => stage.actor(thing),
        None => stage.add(format!("the {class}"), format!("the {class}"), None),
    });
    let verbs = pack.map_or(&LIBRARY.verbs, |pack| &pack.spec().verbs);
    let mut walk = Walk::new(form, verbs, stage, held);
    walk.all()?;
    Ok(walk.stage.steps)
}

/// Refuses a form whose steps do not follow on each other as they stand, where [`sketch`] would put one in between.
pub fn check_preconditions(pack: &Pack, form: &Form) -> Result<(), PlanError> {
    let mut walk = Walk::new(form, &pack.spec().verbs, Sketch::new(Some(pack), form), None);
    walk.is_strict = true;
    walk.all().map_err(|PlanError(why)| match walk.stage.steps.last() {
        Some(last) => PlanError(format!("after \"{}\", {why}", last.text)),
        None => PlanError(why),
    })
}

/// How an actor is spoken of.
struct Described {
    words: String,
    /// Once it is in the hand, or has been singled out.
    short: String,
    thing: Option<ThingId>,
    is_introduced: bool,
    /// Its words may then be about a place that it has left.
    has_been_held: bool,
}

struct Sketch<'a> {
    pack: Option<&'a Pack>,
    form: &'a Form,
    cast: Vec<Described>,
    actors: BTreeMap<ThingId, Actor>,
    qualifier: Option<String>,
    steps: Vec<ReadStep>,
}

impl<'a> Sketch<'a> {
    fn new(pack: Option<&'a Pack>, form: &'a Form) -> Self {
        Self { pack, form, cast: vec![], actors: BTreeMap::new(), qualifier: None, steps: vec![] }
    }

    fn add(&mut self, words: String, short: String, thing: Option<ThingId>) -> Actor {
        self.cast.push(Described { words, short, thing, is_introduced: false, has_been_held: false });
        Actor(self.cast.len() - 1)
    }

    fn say(&mut self, text: String, is_verified: bool) {
        let text = match &self.qualifier {
            Some(qualifier) => format!("{qualifier}: {text}"),
            None => text,
        };
        self.steps.push(ReadStep { text, is_verified });
    }

    fn mention(&mut self, actor: Actor, is_held: bool) -> String {
        let described = &mut self.cast[actor.0];
        let is_definite = described.thing.is_some_and(|thing| self.form.thing(thing).amount == Amount::The);
        let has_moved = described.has_been_held;
        described.has_been_held |= is_held;
        let is_known = described.is_introduced && (is_held || !is_definite || has_moved);
        described.is_introduced = true;
        if is_known { described.short.clone() } else { described.words.clone() }
    }

    fn classes_of(&self, actor: Actor) -> impl Iterator<Item = &String> {
        self.cast[actor.0].thing.into_iter().flat_map(|thing| &self.form.thing(thing).classes)
    }

    /// Whether predicates can complete it on a bench with no robot state.
    fn is_verified(&self, sentence: &Sentence) -> bool {
        let classes = self.pack.map(|pack| &pack.spec().classes);
        let has_a_hand = classes.is_none_or(|classes| classes.values().any(|class| class.role == Role::Hand));
        !sentence.evidence_with(|_| has_a_hand).iter().any(Predicate::takes_a_word)
    }
}

/// "Each of the cubes", but "every cube".
fn each(thing: &Thing) -> String {
    if thing.words.starts_with("the ") { format!("each of {}", thing.words) } else { thing.words.clone() }
}

/// The sentence's words, with a description in place of each slot. A description brings its own article.
fn fill(sentence: &Sentence, mut description: impl FnMut(&str, &SlotType) -> String) -> String {
    let mut text = String::new();
    for part in sentence.in_words().parts() {
        match part {
            Part::Text(words) => text += words,
            Part::Point(_) => text += "its point",
            Part::Slot(slot) | Part::Words(slot) => {
                let kind = &sentence.slots[slot];
                if matches!(kind, SlotType::Class(_) | SlotType::Place) && text.ends_with("the ") {
                    text.truncate(text.len() - "the ".len());
                }
                text += &description(slot, kind);
            }
        }
    }
    text
}

impl Stage for Sketch<'_> {
    fn begin_part(&mut self, _: usize) {}

    fn begin_action(&mut self, _: usize, _: Option<&Action>) {}

    fn actor(&mut self, id: ThingId) -> Actor {
        if let Some(actor) = self.actors.get(&id) {
            return *actor;
        }
        let thing = self.form.thing(id);
        let short = match thing.amount {
            Amount::Any if thing.words.contains(" of ") => "that one".into(),
            Amount::Any => format!("that {}", thing.noun),
            _ => format!("the {}", thing.noun),
        };
        let actor = self.add(thing.words.clone(), short, Some(id));
        self.actors.insert(id, actor);
        actor
    }

    fn is_same(&self, a: Actor, b: Actor) -> bool {
        a == b
    }

    fn is_shut(&self, actor: Actor) -> bool {
        self.pack.is_some_and(|pack| self.classes_of(actor).any(|class| pack.spec().classes[class].shuts()))
    }

    fn is_a_cover(&self, actor: Actor) -> bool {
        self.cast[actor.0].thing.is_some_and(|thing| self.form.thing(thing).hidden().is_some())
    }

    fn next_member(&mut self, group: ThingId, round: u32, is_reversed: bool) -> Option<Actor> {
        let thing = self.form.thing(group);
        let order = if is_reversed { ", in reverse order," } else { "" };
        let actor = match (thing.filters.first(), thing.amount) {
            (Some(Filter::Among(members)), Amount::Count(_)) => self.actor(*members.get(round as usize)?),
            (_, Amount::Count(count)) if round < count => {
                let words = format!("the {} of {}{order}", numbers::ordinal(round + 1), thing.words);
                self.add(words, format!("the {}", numbers::ordinal(round + 1)), Some(group))
            }
            (_, Amount::All) if round == 0 => self.add(format!("{}{order}", each(thing)), "it".into(), Some(group)),
            _ => return None,
        };
        self.actors.insert(group, actor);
        Some(actor)
    }

    fn choose_anew(&mut self, thing: ThingId) {
        self.actors.remove(&thing);
    }

    fn branches(&mut self, _: &Condition) -> [bool; 2] {
        [true, true]
    }

    fn goes_on(&mut self, _: &Condition, round: u32) -> bool {
        round == 0
    }

    fn qualify(&mut self, words: Option<&str>) {
        self.qualifier = words.map(Into::into);
    }

    fn shown(&mut self, replay: Replay) -> Vec<Call> {
        let text = match replay {
            Replay::InOrder => "do each step of the demonstration, in order",
            Replay::Reversed => "do each step of the demonstration, from the last to the first",
            Replay::Undone => "undo each step of the demonstration, from the last to the first",
        };
        self.say(text.into(), true);
        vec![]
    }

    fn sums_up_a_stack(&mut self, group: ThingId, base: Option<ThingId>) -> bool {
        let thing = self.form.thing(group);
        if thing.amount != Amount::All {
            return false;
        }
        let first = base.map(|base| format!(", with the first on {}", self.form.thing(base).words));
        self.say(format!("stack {} on the one before{}", each(thing), first.unwrap_or_default()), true);
        true
    }

    fn act(&mut self, Call { verb, thing, target }: &Call) {
        let (sentences, verbs) = match self.pack {
            Some(pack) => (&pack.spec().sentences, &pack.spec().verbs),
            None => (&LIBRARY.sentences, &LIBRARY.verbs),
        };
        let best = self.pack.and_then(|pack| pack.spec().sentences_for(verb, &[]).next()).map(|(_, it)| it);
        // The library's words name every object, and a policy's own may not.
        let Some(worded) = sentences.get(&verbs::sentence_name(verb)).or(best) else { return };
        let is_verified = self.is_verified(best.unwrap_or(worded));
        let is_held = verbs[verb].before == Some(Hand::Full);
        let first_slot = worded.object_slots().next().map(|(slot, _)| slot);
        let text = fill(worded, |slot, kind| match (kind, target) {
            (SlotType::Class(_), _) if Some(slot) == first_slot => self.mention(*thing, is_held),
            (SlotType::Class(_) | SlotType::Place, Some(target)) => self.mention(*target, false),
            _ => "next".into(),
        });
        self.say(text, is_verified);
    }

    fn hand_over(&mut self, words: &str) {
        self.say(words.into(), false);
    }

    fn own(&mut self, task: &OwnTask) -> Result<(), PlanError> {
        let Some(pack) = self.pack else { return Ok(()) };
        for draft in own_task::drafts_with_no_scene(pack, task)? {
            let Some(sentence) = pack.spec().sentences.get(&draft.sentence) else {
                return Err(own_task::no_such_sentence(pack, &draft.sentence));
            };
            let text = fill(sentence, |slot, kind| match (draft.fillers.get(slot), kind) {
                (Some(Given::Filler(Filler::Number(number))), _) => numbers::spelt_for(kind, *number),
                (Some(Given::Filler(Filler::Name(word))), SlotType::OneOf(_) | SlotType::AnyWords) => word.clone(),
                (Some(Given::Filler(Filler::Name(name))), _) => format!("the {name}"),
                (_, SlotType::Class(name)) => format!("the {name} that the bank shows"),
                _ => "the place that the bank shows".into(),
            });
            self.say(text, self.is_verified(sentence));
        }
        Ok(())
    }

    fn block(&mut self, _: String) {}
}
