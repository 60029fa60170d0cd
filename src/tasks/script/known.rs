//! The answers to what a plan's script can ask of the bank, as plain values.

use std::sync::Arc;

use gamma_bank::{
    beliefs::{Beliefs, Place},
    step::{Step, Value},
};
use gamma_text::suggestion;
use gamma_world::{classes::ClassTable, object::Object};
use indexmap::IndexMap;

use super::draft::{Lookup, find, present};
use crate::spec::PackSpec;

/// The error is a mistake in the script.
pub(super) type Answer<T> = Result<T, String>;

/// An object that the bank may not know yet. A step that cites an unknown one waits.
#[derive(Clone, PartialEq)]
pub(super) struct Thing(pub Lookup);

impl Thing {
    /// Whether both are one object, wherever each was at the time.
    pub fn is(&self, other: &Self) -> bool {
        matches!((&self.0, &other.0), (Ok(a), Ok(b)) if a.track == b.track && (a.track != Object::UNBOUND || a == b))
    }

    pub fn known(&self) -> Answer<&Object> {
        self.0.as_ref().map_err(|why| format!("{why}; test `.known` first"))
    }
}

/// A step that was completed or demonstrated.
#[derive(Clone, PartialEq)]
pub(super) struct PastStep {
    pub order: usize,
    /// Each slot's object, where it was at that step.
    pub then: Vec<(String, Thing)>,
    /// The same, where the bank has it now.
    pub now: Vec<(String, Thing)>,
}

/// Rhai holds no borrowed values, so this owns what a script may ask about.
pub(super) struct Known {
    beliefs: Arc<Beliefs>,
    /// The classes that each class's or group's name stands for.
    members: IndexMap<String, Vec<String>>,
    sentences: Vec<String>,
    demonstrated_sentences: Vec<String>,
}

impl Known {
    pub fn new(spec: &PackSpec, classes: &ClassTable, beliefs: &Arc<Beliefs>) -> Self {
        let names = spec.classes.iter().flat_map(|(name, class)| [Some(name), class.group.as_ref()]).flatten();
        let names = names.chain(spec.sets.keys());
        let demonstrated = spec.sentences.iter().filter(|(_, sentence)| sentence.demonstrated);
        Self {
            beliefs: Arc::clone(beliefs),
            members: names.map(|name| (name.clone(), classes.members(name).map(String::from).collect())).collect(),
            sentences: spec.sentences.keys().cloned().collect(),
            demonstrated_sentences: demonstrated.map(|(name, _)| name.clone()).collect(),
        }
    }

    fn classes(&self, name: &str) -> Answer<Vec<&str>> {
        let hint = || suggestion(name, self.members.keys().map(String::as_str));
        let classes = self.members.get(name).ok_or_else(|| format!("`{name}` is no class or group; {}", hint()))?;
        Ok(classes.iter().map(String::as_str).collect())
    }

    pub fn find(&self, name: &str) -> Answer<Thing> {
        Ok(Thing(find(&self.beliefs, name, &self.classes(name)?)))
    }

    pub fn all(&self, name: &str) -> Answer<Vec<Thing>> {
        Ok(present(&self.beliefs, &self.classes(name)?).map(|object| Thing(Ok(object.clone()))).collect())
    }

    /// Like `all`, but with the objects that are gone, where they last were.
    pub fn ever(&self, name: &str) -> Answer<Vec<Thing>> {
        let classes = self.classes(name)?;
        let objects = self.beliefs.objects.iter().map(|belief| &belief.object);
        Ok(objects.filter(|it| classes.contains(&&*it.class)).map(|it| Thing(Ok(it.clone()))).collect())
    }

    /// Those that the bank first named while that step was due, where they last were.
    pub fn appeared_in(&self, name: &str, plan_step: i64) -> Answer<Vec<Thing>> {
        let classes = self.classes(name)?;
        let then = self.beliefs.objects.iter().filter(|it| it.appeared_in.map(i64::from) == Some(plan_step));
        let objects = then.map(|belief| &belief.object).filter(|it| classes.contains(&&*it.class));
        Ok(objects.map(|it| Thing(Ok(it.clone()))).collect())
    }

    pub fn cover_of(&self, Thing(hidden): &Thing) -> Thing {
        Thing(hidden.clone().and_then(|hidden| {
            let belief = self.beliefs.objects.iter().find(|belief| belief.object == hidden);
            let cover = belief.and_then(|belief| self.beliefs.cover_of(belief));
            cover.cloned().ok_or_else(|| format!("the bank shows nothing over the {}", hidden.class))
        }))
    }

    fn demonstrations(&self, sentence: &str) -> Answer<Vec<(usize, &Step)>> {
        if !self.demonstrated_sentences.iter().any(|name| name == sentence) {
            let hint = suggestion(sentence, self.demonstrated_sentences.iter().map(String::as_str));
            return Err(format!("`{sentence}` is no demonstrated sentence; {hint}"));
        }
        Ok(self
            .beliefs
            .demonstrated
            .iter()
            .map(|(_, step)| step)
            .enumerate()
            .filter(|(_, it)| it.sentence == sentence)
            .collect())
    }

    /// An object of an old line, where the bank has it now.
    fn now(&self, then: &Object) -> Thing {
        if then.track == Object::UNBOUND {
            return Thing(Ok(then.clone()));
        }
        Thing(match self.beliefs.about(then.track) {
            Some(belief) if belief.place == Place::Gone => Err(format!("the {} is gone", belief.object)),
            Some(belief) => Ok(belief.object.clone()),
            None => Ok(then.clone()),
        })
    }

    fn past_step(&self, (order, step): (usize, &Step)) -> PastStep {
        let slots =
            |find: &dyn Fn(&Object) -> Thing| step.objects().map(|(slot, it)| (slot.into(), find(it))).collect();
        PastStep { order, then: slots(&|object| Thing(Ok(object.clone()))), now: slots(&|object| self.now(object)) }
    }

    pub fn completed(&self, sentence: &str) -> Answer<Vec<PastStep>> {
        if !self.sentences.iter().any(|name| name == sentence) {
            let hint = suggestion(sentence, self.sentences.iter().map(String::as_str));
            return Err(format!("`{sentence}` is no sentence; {hint}"));
        }
        let steps = self.beliefs.completed.iter().enumerate().filter(|(_, step)| step.sentence == sentence);
        Ok(steps.map(|it| self.past_step(it)).collect())
    }

    pub fn shown(&self, sentence: &str) -> Answer<Vec<PastStep>> {
        Ok(self.demonstrations(sentence)?.into_iter().map(|it| self.past_step(it)).collect())
    }

    pub fn first_shown(&self, sentence: &str, slot: &str) -> Answer<Thing> {
        match self.demonstrations(sentence)?.first().map(|(_, step)| step.value(slot)) {
            Some(Some(Value::Object(object))) => Ok(self.now(object)),
            Some(_) => Err(format!("`{sentence}` has no slot `{slot}`")),
            None => Ok(Thing(Err(format!("the bank shows no demonstration of `{sentence}`")))),
        }
    }
}
