//! An open step as a draft: the sentence that says its verb, and what fills each slot.

use gamma_bank::{beliefs::Place, step::Spot};
use gamma_world::object::Object;
use indexmap::IndexMap;

use super::{
    cast::{Choice, Player},
    state::Progress,
};
use crate::{
    form::walk::{Actor, Call, Stage},
    naming::{self, Meaning},
    script::{Draft, Given},
    spec::{Filler, Hand, Sentence, SlotType, TargetKind},
    verbs::{CLOSE, LIFT_COVER, OPEN},
};

impl Progress<'_> {
    /// `named` is the call's target as the instruction has it, where the call has that target's inside.
    pub(super) fn draft(&mut self, call: &Call, named: Option<Actor>) -> Result<Draft, String> {
        let spec = self.pack.spec();
        let verb = &spec.verbs[&call.verb];
        // A handle may face away from the camera, and the hand may hide what it holds.
        let may_be_gone = call.verb == OPEN || call.verb == CLOSE || verb.before == Some(Hand::Full);
        let thing = self.meaning(&self.cast[call.thing], &[], may_be_gone)?;
        if verb.after == Some(Hand::Full) {
            self.check_in_the_open(thing.best())?;
        }
        let target = match (call.target, self.cast[call.thing].hidden) {
            (Some(target), _) if verb.target == Some(TargetKind::Thing) => {
                Some(self.meaning(&self.cast[target], &[thing.best()], false)?)
            }
            (None, Some(hidden)) if call.verb == LIFT_COVER => {
                self.hidden_under(thing.best(), &self.form.thing(hidden).classes)
            }
            _ => None,
        };
        let objects: Vec<Meaning> = [Some(thing), target].into_iter().flatten().collect();
        let word = named.and_then(|named| self.cast[named].class());

        let listed = self.part.and_then(|part| part.listed);
        let preferred = listed.map_or(&[][..], |index| &spec.tasks[index].sentences);
        let mut sentences = spec.sentences_for(&call.verb, preferred);
        let (name, sentence) = sentences.find(|(_, it)| self.fits(it, &objects, word)).ok_or_else(|| {
            format!("the pack has no sentence for `{}` with the {}", call.verb, objects[0].best().class)
        })?;
        let nth = self.uses.get(name).copied().unwrap_or_default() + 1;
        let anchor = objects.last().map(|it| Spot { class: objects[0].best().class.clone(), point: it.best().point });
        let mut objects = objects.into_iter();
        let mut fillers = IndexMap::new();
        for (slot, kind) in &sentence.slots {
            let given = match kind {
                SlotType::Class(set) => objects.next().map(|it| Given::Meant(it.within(self.pack.classes(), set))),
                SlotType::Place => {
                    let place = call.target.map(|target| self.former_place(target, self.is_same(target, call.thing)));
                    place.transpose()?.map(Given::Spot)
                }
                SlotType::FreeSpot => anchor.clone().map(Given::Spot),
                SlotType::OneOf(_) | SlotType::AnyWords => word.map(|word| Given::Filler(Filler::Name(word.clone()))),
                SlotType::Count | SlotType::Times | SlotType::Ordinal => Some(Given::Filler(Filler::Number(nth))),
            };
            fillers.extend(given.map(|given| (slot.clone(), given)));
        }
        self.uses.insert(name.clone(), nth);
        Ok(Draft { sentence: name.clone(), fillers })
    }

    fn fits(&self, sentence: &Sentence, objects: &[Meaning], word: Option<&String>) -> bool {
        let takes = |(at, (_, set)): (usize, (&str, &str))| {
            objects.get(at).is_some_and(|object| self.pack.classes().is_a(&object.best().class, set))
        };
        let has_the_word = |kind: &SlotType| match kind {
            SlotType::OneOf(words) => word.is_some_and(|word| words.contains(word)),
            _ => true,
        };
        sentence.object_slots().enumerate().all(takes) && sentence.slots.values().all(has_the_word)
    }

    /// Which object a player is, where the bank has it now. `taken` has the step's other objects.
    fn meaning(&self, player: &Player, taken: &[&Object], may_be_gone: bool) -> Result<Meaning, String> {
        let beliefs = self.beliefs;
        let now = |object: &Object| beliefs.about(object.track).filter(|it| it.place != Place::Gone);
        let last_seen = |object: &Object| beliefs.about(object.track).map(|it| Meaning::One(it.object.clone()));
        if let Some(settled) = player.settled.as_ref().and_then(now) {
            return Ok(Meaning::One(settled.object.clone()));
        }
        let found = if player.choice == Choice::ByName {
            let classes: Vec<&str> = player.classes.iter().map(String::as_str).collect();
            naming::meaning(beliefs, &player.name, &classes, taken)
        } else {
            let candidates = match &player.settled {
                Some(settled) => std::slice::from_ref(settled),
                None => player.candidates.as_deref().map_err(Clone::clone)?,
            };
            let is_free = |it: &Object| !taken.iter().any(|other| other.is(it));
            let present: Vec<Object> =
                candidates.iter().filter_map(now).map(|it| it.object.clone()).filter(is_free).collect();
            match (&present[..], candidates.first().filter(|it| is_free(it))) {
                ([], Some(gone)) => Err(format!("the {gone} is gone; bring it into view")),
                ([], None) => Err(format!("the bank shows no other {}", player.name)),
                ([_, _, ..], _) if player.choice == Choice::Free => Ok(Meaning::Any(present)),
                _ => Ok(naming::one_of(beliefs, &player.name, present)),
            }
        };
        let ever = beliefs.objects.iter().map(|it| &it.object).find(|it| player.classes.contains(&it.class));
        match player.object().or(ever).and_then(last_seen) {
            Some(last_seen) if may_be_gone && found.is_err() => Ok(last_seen),
            _ => found,
        }
    }

    fn check_in_the_open(&self, object: &Object) -> Result<(), String> {
        match self.beliefs.about(object.track).and_then(|belief| self.beliefs.covers_of(belief).last()) {
            Some(cover) => Err(format!("the {} is under the {}; have that lifted first", object.class, cover.object)),
            None => Ok(()),
        }
    }

    /// What a sentence such as "lift the cup that hides the red cube" names second.
    fn hidden_under(&self, cover: &Object, classes: &[String]) -> Option<Meaning> {
        let everything = self.beliefs.objects.iter().map(|belief| &belief.object);
        let hidden = self.beliefs.hidden_by(cover).chain(everything).find(|it| classes.contains(&it.class))?;
        Some(Meaning::One(hidden.clone()))
    }

    /// A thing's own place is where it stood before the last instruction that moved it, and another's is where that
    /// was last taken from. If no step has moved it, either is where the bank first had it.
    fn former_place(&self, actor: Actor, is_its_own: bool) -> Result<Spot, String> {
        let player = &self.cast[actor];
        if let Some(spot) = &player.spot {
            return Ok(spot.clone());
        }
        let object = player.object().ok_or_else(|| format!("the bank shows no {}", player.name))?;
        let departures = || self.departures.iter().filter(|it| it.track == object.track);
        let earlier = || departures().filter(|it| it.plan_step < self.action_began);
        let last_part = earlier().next_back().map(|it| it.part);
        let left = if is_its_own { earlier().find(|it| Some(it.part) == last_part) } else { departures().next_back() };
        let point = match left {
            Some(left) => {
                self.scene_before(left.plan_step).iter().find(|it| it.object.is(object)).map(|it| it.object.point)
            }
            None => self.beliefs.past.first_point(object.track),
        };
        Ok(Spot { class: object.class.clone(), point: point.unwrap_or(object.point) })
    }
}
