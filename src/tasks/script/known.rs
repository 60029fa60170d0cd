//! The answers to what a plan's script can ask of the bank, as plain values.

use std::sync::Arc;

use gamma_bank::{
    beliefs::{Belief, Beliefs, Place},
    step::{Step, Value},
};
use gamma_text::suggestion;
use gamma_world::{classes::ClassTable, object::Object};
use indexmap::IndexMap;

use super::draft::Lookup;
use crate::{naming::meaning, spec::PackSpec};

/// The error is a mistake in the script.
pub(super) type Answer<T> = Result<T, String>;

/// An object that the bank may not know yet. A step that cites an unknown one waits.
#[derive(Clone, PartialEq)]
pub(super) struct Thing {
    pub object: Lookup,
    /// What `find` was asked for. In a step it stands for that name, which may fit other objects too.
    pub name: Option<String>,
    /// Whether its point is that of an old line, and not where it is now.
    pub is_remembered: bool,
}

impl Thing {
    pub fn of(object: Lookup) -> Self {
        Self { object, name: None, is_remembered: false }
    }

    pub fn is(&self, other: &Self) -> bool {
        matches!((&self.object, &other.object), (Ok(a), Ok(b)) if a.is(b))
    }

    pub fn known(&self) -> Answer<&Object> {
        self.object.as_ref().map_err(|why| format!("{why}; test `.known` first"))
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

    /// Those that are not gone.
    fn present(&self, name: &str) -> Answer<impl Iterator<Item = &Belief>> {
        let classes = self.classes(name)?;
        Ok(self
            .beliefs
            .objects
            .iter()
            .filter(move |it| it.place != Place::Gone && classes.contains(&&*it.object.class)))
    }

    pub fn find(&self, name: &str) -> Answer<Thing> {
        let object = meaning(&self.beliefs, name, &self.classes(name)?, &[]).map(|meaning| meaning.best().clone());
        Ok(Thing { name: Some(name.into()), ..Thing::of(object) })
    }

    pub fn all(&self, name: &str) -> Answer<Vec<Thing>> {
        Ok(self.present(name)?.map(|belief| Thing::of(Ok(belief.object.clone()))).collect())
    }

    /// Like `all`, but with the objects that are gone, where they last were.
    pub fn ever(&self, name: &str) -> Answer<Vec<Thing>> {
        let classes = self.classes(name)?;
        let objects = self.beliefs.objects.iter().map(|belief| &belief.object);
        Ok(objects.filter(|it| classes.contains(&&*it.class)).map(|it| Thing::of(Ok(it.clone()))).collect())
    }

    /// Those that the bank first named while that step was due, where they last were.
    pub fn appeared_in(&self, name: &str, plan_step: i64) -> Answer<Vec<Thing>> {
        let classes = self.classes(name)?;
        let then = self.beliefs.objects.iter().filter(|it| it.appeared_in.map(i64::from) == Some(plan_step));
        let objects = then.map(|belief| &belief.object).filter(|it| classes.contains(&&*it.class));
        Ok(objects.map(|it| Thing::of(Ok(it.clone()))).collect())
    }

    /// Those that were seen empty while that step was due, where they were then.
    pub fn empty_in(&self, name: &str, plan_step: i64) -> Answer<Vec<Thing>> {
        let classes = self.classes(name)?;
        let then = self.beliefs.seen_empty.iter().filter(|(_, due)| i64::from(*due) == plan_step);
        let objects = then.map(|(object, _)| object).filter(|it| classes.contains(&&*it.class));
        Ok(objects.map(|it| Thing::of(Ok(it.clone()))).collect())
    }

    /// The outermost. Of the objects that a name fits, one that is hidden is meant.
    pub fn cover_of(&self, thing: &Thing) -> Thing {
        let named = thing.name.iter().filter_map(|name| self.present(name).ok()).flatten();
        Thing::of(thing.object.clone().and_then(|hidden| {
            let own = self.beliefs.objects.iter().filter(|belief| belief.object.is(&hidden));
            match own.chain(named).find_map(|belief| self.beliefs.covers_of(belief).last()) {
                Some(cover) if cover.place == Place::Gone => {
                    Err(format!("the {} that hid the {} is gone", cover.object.class, hidden.class))
                }
                Some(cover) => Ok(cover.object.clone()),
                None => Err(format!("the bank shows nothing over the {}", hidden.class)),
            }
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
            return Thing::of(Ok(then.clone()));
        }
        Thing::of(match self.beliefs.about(then.track) {
            Some(belief) if belief.place == Place::Gone => Err(format!("the {} is gone", belief.object)),
            Some(belief) => Ok(belief.object.clone()),
            None => Ok(then.clone()),
        })
    }

    fn past_step(&self, (order, step): (usize, &Step)) -> PastStep {
        let slots =
            |find: &dyn Fn(&Object) -> Thing| step.objects().map(|(slot, it)| (slot.into(), find(it))).collect();
        let remembered = |object: &Object| Thing { is_remembered: true, ..Thing::of(Ok(object.clone())) };
        PastStep { order, then: slots(&remembered), now: slots(&|object| self.now(object)) }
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
            None => Ok(Thing::of(Err(format!("the bank shows no demonstration of `{sentence}`")))),
        }
    }
}
