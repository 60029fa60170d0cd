//! The verb library, which every pack inherits. `verbs.yaml` has how each verb is said, and `sentences.yaml` what the
//! policy is told for it and what shows it done.

use std::sync::LazyLock;

use gamma_bank::step::Step;
use gamma_world::{classes::Role, object::Object};
use indexmap::IndexMap;

use crate::spec::{Budget, PackSpec, Sentence, SlotType, Verb};

// The verbs that a plan adds by itself, or that are more than one step.
pub const PICK_UP: &str = "pick_up";
pub const LIFT_COVER: &str = "lift_cover";
pub const PUT_ON: &str = "put_on";
pub const PUT_ON_TOP: &str = "put_on_top";
pub const PUT_IN: &str = "put_in";
pub const PUT_TO: &str = "put_to";
pub const PUT_DOWN: &str = "put_down";
pub const PUT_ASIDE: &str = "put_aside";
pub const PUT_BACK: &str = "put_back";
pub const PUT_AT: &str = "put_at";
pub const COVER: &str = "cover";
pub const STACK: &str = "stack";
pub const SWAP: &str = "swap";
pub const MOVE: &str = "move";
pub const TOUCH: &str = "touch";
pub const OPEN: &str = "open";
pub const CLOSE: &str = "close";
pub const POUR: &str = "pour";
/// The sentence that carries a user's own words to the policy.
pub const UNVERIFIED: &str = "verb.unverified";

/// The sets of classes that the library's slots name, and the roles of their members.
const SETS: [(&str, &[Role]); 2] =
    [("verb.movable", &[Role::Object, Role::Cover]), ("verb.thing", &[Role::Object, Role::Cover, Role::Fixture])];
/// A learned policy is slow and often tries twice, and no pack's author has said how slow.
const BUDGET: Budget = Budget { seconds: 120.0, retries: 4 };

pub(crate) struct Library {
    pub verbs: IndexMap<String, Verb>,
    pub sentences: IndexMap<String, Sentence>,
}

pub(crate) static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let verbs = serde_yaml::from_str(include_str!("verbs.yaml")).expect("a test reads it");
    let sentences: IndexMap<String, Sentence> =
        serde_yaml::from_str(include_str!("sentences.yaml")).expect("a test reads it");
    let inherited = |(verb, mut sentence): (String, Sentence)| {
        sentence.read_slot_types(|_| false);
        (sentence_name(&verb), Sentence { verbs: vec![verb], budget: BUDGET, is_inherited: true, ..sentence })
    };
    Library { verbs, sentences: sentences.into_iter().map(inherited).collect() }
});

/// The name of the library's sentence for a verb.
pub fn sentence_name(verb: &str) -> String {
    format!("verb.{verb}")
}

/// Whether a verb is the other one, or is `like` it.
pub(crate) fn is_like(verbs: &IndexMap<String, Verb>, verb: &str, other: &str) -> bool {
    verb == other || verbs.get(verb).is_some_and(|it| it.like.iter().any(|like| like == other))
}

impl PackSpec {
    /// Adds the library after the pack's own verbs and sentences, which so come first.
    pub(crate) fn inherit(&mut self) {
        let classes = self.class_table();
        for sentence in self.sentences.values_mut() {
            sentence.read_slot_types(|name| classes.members(name).next().is_some() || classes.sets.contains_key(name));
        }
        for (set, roles) in SETS {
            let members = self.classes.iter().filter(|(_, class)| roles.contains(&class.role));
            self.sets.insert(set.into(), members.map(|(name, _)| name.clone()).collect());
        }
        for (name, verb) in &LIBRARY.verbs {
            self.verbs.entry(name.clone()).or_insert_with(|| verb.clone());
        }
        for (name, sentence) in &LIBRARY.sentences {
            self.sentences.entry(name.clone()).or_insert_with(|| sentence.clone());
        }
    }

    pub fn own_sentences(&self) -> impl Iterator<Item = (&String, &Sentence)> {
        self.sentences.iter().filter(|(_, sentence)| !sentence.is_inherited)
    }

    /// Those that a language model is shown and may say: the pack's own or, if it has none, the library's. A model
    /// that was trained on a pack is so asked the same, whatever the library gains.
    pub fn sentences_for_models(&self) -> impl Iterator<Item = (&String, &Sentence)> {
        let has_its_own = self.own_sentences().next().is_some();
        self.sentences.iter().filter(move |(name, it)| it.is_inherited != has_its_own && *name != UNVERIFIED)
    }

    /// Whether a step of this sentence does what the verb asks.
    pub(crate) fn serves(&self, sentence: &str, verb: &str) -> bool {
        let like = self.verbs.get(verb).map_or(&[][..], |it| &it.like);
        self.sentences.get(sentence).is_some_and(|it| it.verbs.iter().any(|own| own == verb || like.contains(own)))
    }

    /// A step's thing and its target. One that was read from a printed line lacks what its sentence leaves unsaid.
    pub(crate) fn roles<'s>(&self, step: &'s Step) -> [Option<&'s Object>; 2] {
        let mut slots = self.sentences.get(&step.sentence).into_iter().flat_map(Sentence::object_slots);
        [slots.next(), slots.next()].map(|slot| step.object(slot?.0))
    }

    /// The sentences that can say a verb, best first: a task's `preferred` ones, the pack's own, and the library's.
    pub(crate) fn sentences_for<'a>(
        &'a self,
        verb: &'a str,
        preferred: &'a [String],
    ) -> impl Iterator<Item = (&'a String, &'a Sentence)> {
        let has_the_verb = move |(_, it): &(&String, &Sentence)| it.verbs.iter().any(|own| own == verb);
        let serves = move |(name, _): &(&String, &Sentence)| self.serves(name, verb);
        // One that names no object, such as "put down the container", may be about anything.
        let own = || self.own_sentences().filter(|(_, it)| it.object_slots().next().is_some());
        let listed = preferred.iter().filter_map(|name| self.sentences.get_key_value(name));
        let inherited = self.sentences.iter().filter(|(_, it)| it.is_inherited).filter(has_the_verb);
        listed.filter(serves).chain(own().filter(has_the_verb)).chain(own().filter(serves)).chain(inherited)
    }
}

impl Sentence {
    /// Its slots for a verb's thing and then its target, each with the class, group or set that it takes.
    pub fn object_slots(&self) -> impl Iterator<Item = (&str, &str)> {
        self.slots.iter().filter_map(|(slot, kind)| match kind {
            SlotType::Class(name) => Some((slot.as_str(), name.as_str())),
            _ => None,
        })
    }

    /// A pack may have a class that is called "place", and the name then means that.
    fn read_slot_types(&mut self, is_a_class: impl Fn(&str) -> bool) {
        for kind in self.slots.values_mut() {
            match kind {
                SlotType::Class(name) if is_a_class(name) => {}
                SlotType::Class(name) if name == "place" => *kind = SlotType::Place,
                SlotType::Class(name) if name == "free spot" => *kind = SlotType::FreeSpot,
                SlotType::Class(name) if name == "any words" => *kind = SlotType::AnyWords,
                _ => {}
            }
        }
    }
}
