//! What a plan's script can ask of the bank.

use super::draft::{Lookup, find, present};
use crate::spec::PackSpec;
use gamma_bank::{
    beliefs::{Beliefs, Place},
    step::{Step, Value},
};
use gamma_text::suggestion;
use gamma_world::{
    classes::ClassTable,
    geometry::{self, Pixel},
    object::Object,
};
use indexmap::IndexMap;
use rhai::{Array, Dynamic, Engine, EvalAltResult, Map};
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

pub(super) type Outcome<T> = Result<T, Box<EvalAltResult>>;

pub(super) fn register(engine: &mut Engine) {
    engine
        .register_type_with_name::<Thing>("object")
        .register_get("known", |thing: &mut Thing| thing.0.is_ok())
        .register_get("class", |thing: &mut Thing| thing.known().map(|object| object.class.clone()))
        .register_get("row", |thing: &mut Thing| thing.known().map(|object| i64::from(object.point.row)))
        .register_get("col", |thing: &mut Thing| thing.known().map(|object| i64::from(object.point.col)))
        .register_fn("==", |a: Thing, b: Thing| a.is(&b))
        .register_fn("!=", |a: Thing, b: Thing| !a.is(&b))
        .register_fn("unknown", |why: &str| Thing(Err(why.into())))
        .register_fn("nearest", |things: Array, row: i64, col: i64| {
            nearest(things, Pixel { row: row as i32, col: col as i32 })
        })
        .register_fn("nearest", |things: Array, to: Thing| match to.0 {
            Ok(to) => nearest(things, to.point),
            Err(why) => Ok(Thing(Err(why))),
        });
    engine
        .register_type_with_name::<BankView>("bank")
        .register_fn("find", |bank: BankView, name: &str| bank.ask().find(name))
        .register_fn("all", |bank: BankView, name: &str| bank.ask().all(name))
        .register_fn("ever", |bank: BankView, name: &str| bank.ask().ever(name))
        .register_fn("appeared_in", |bank: BankView, name: &str, plan_step: i64| {
            bank.ask().appeared_in(name, plan_step)
        })
        .register_fn("cover_of", |bank: BankView, thing: Thing| bank.ask().cover_of(thing))
        .register_fn("completed", |bank: BankView, sentence: &str| bank.ask().completed(sentence))
        .register_fn("shown", |bank: BankView, sentence: &str| bank.ask().shown(sentence))
        .register_fn("first_shown", |bank: BankView, sentence: &str, slot: &str| {
            bank.ask().first_shown(sentence, slot)
        });
}

fn nearest(things: Array, to: Pixel) -> Outcome<Thing> {
    let things =
        Dynamic::from(things).into_typed_array::<Thing>().map_err(|_| "`nearest` takes an array of objects")?;
    let found = geometry::nearest(things.into_iter().flat_map(|it| it.0), |object| object.point.distance(to));
    Ok(Thing(found.ok_or_else(|| format!("the bank shows no such object near {to}"))))
}

/// An object that the bank may not know yet. A step that cites an unknown one waits.
#[derive(Clone)]
pub(super) struct Thing(pub Lookup);

impl Thing {
    /// Whether both are one object, wherever each was at the time.
    fn is(&self, other: &Self) -> bool {
        matches!((&self.0, &other.0), (Ok(a), Ok(b)) if a.track == b.track && (a.track != Object::UNBOUND || a == b))
    }

    fn known(&self) -> Outcome<&Object> {
        self.0.as_ref().map_err(|why| format!("{why}; test `.known` first").into())
    }
}

#[derive(Clone)]
pub struct BankView {
    known: Arc<Known>,
    /// Shared by the clones that a script makes.
    was_asked: Arc<AtomicBool>,
}

impl BankView {
    pub fn new(spec: &PackSpec, classes: &ClassTable, beliefs: &Arc<Beliefs>) -> Self {
        Self { known: Arc::new(Known::new(spec, classes, beliefs)), was_asked: Arc::default() }
    }

    pub fn was_asked(&self) -> bool {
        self.was_asked.load(Ordering::Relaxed)
    }

    fn ask(&self) -> &Known {
        self.was_asked.store(true, Ordering::Relaxed);
        &self.known
    }
}

/// Rhai holds no borrowed values, so this owns what a script may ask about.
struct Known {
    beliefs: Arc<Beliefs>,
    /// The classes that each class's or group's name stands for.
    members: IndexMap<String, Vec<String>>,
    sentences: Vec<String>,
    demonstrated_sentences: Vec<String>,
}

impl Known {
    fn new(spec: &PackSpec, classes: &ClassTable, beliefs: &Arc<Beliefs>) -> Self {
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

    fn classes(&self, name: &str) -> Outcome<Vec<&str>> {
        let hint = || suggestion(name, self.members.keys().map(String::as_str));
        let classes = self.members.get(name).ok_or_else(|| format!("`{name}` is no class or group; {}", hint()))?;
        Ok(classes.iter().map(String::as_str).collect())
    }

    fn find(&self, name: &str) -> Outcome<Thing> {
        Ok(Thing(find(&self.beliefs, name, &self.classes(name)?)))
    }

    fn all(&self, name: &str) -> Outcome<Array> {
        Ok(present(&self.beliefs, &self.classes(name)?)
            .map(|object| Dynamic::from(Thing(Ok(object.clone()))))
            .collect())
    }

    /// Like `all`, but with the objects that are gone, where they last were.
    fn ever(&self, name: &str) -> Outcome<Array> {
        let classes = self.classes(name)?;
        let objects = self.beliefs.objects.iter().map(|belief| &belief.object);
        Ok(objects.filter(|it| classes.contains(&&*it.class)).map(|it| Dynamic::from(Thing(Ok(it.clone())))).collect())
    }

    /// Those that the bank first named while that step was due, where they last were.
    fn appeared_in(&self, name: &str, plan_step: i64) -> Outcome<Array> {
        let classes = self.classes(name)?;
        let then = self.beliefs.objects.iter().filter(|it| it.appeared_in.map(i64::from) == Some(plan_step));
        let objects = then.map(|belief| &belief.object).filter(|it| classes.contains(&&*it.class));
        Ok(objects.map(|it| Dynamic::from(Thing(Ok(it.clone())))).collect())
    }

    fn cover_of(&self, Thing(hidden): Thing) -> Thing {
        Thing(hidden.and_then(|hidden| {
            let belief = self.beliefs.objects.iter().find(|belief| belief.object == hidden);
            let cover = belief.and_then(|belief| self.beliefs.cover_of(belief));
            cover.cloned().ok_or_else(|| format!("the bank shows nothing over the {}", hidden.class))
        }))
    }

    fn demonstrations(&self, sentence: &str) -> Outcome<Vec<(usize, &Step)>> {
        if !self.demonstrated_sentences.iter().any(|name| name == sentence) {
            let hint = suggestion(sentence, self.demonstrated_sentences.iter().map(String::as_str));
            return Err(format!("`{sentence}` is no demonstrated sentence; {hint}").into());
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

    fn as_map(&self, (order, step): (usize, &Step)) -> Dynamic {
        let slots = |find: &dyn Fn(&Object) -> Thing| -> Map {
            step.objects().map(|(slot, object)| (slot.into(), Dynamic::from(find(object)))).collect()
        };
        let then = slots(&|object| Thing(Ok(object.clone())));
        let mut map = Map::from([("order".into(), (order as i64).into()), ("then".into(), then.into())]);
        map.extend(slots(&|object| self.now(object)));
        map.into()
    }

    fn completed(&self, sentence: &str) -> Outcome<Array> {
        if !self.sentences.iter().any(|name| name == sentence) {
            let hint = suggestion(sentence, self.sentences.iter().map(String::as_str));
            return Err(format!("`{sentence}` is no sentence; {hint}").into());
        }
        let steps = self.beliefs.completed.iter().enumerate().filter(|(_, step)| step.sentence == sentence);
        Ok(steps.map(|it| self.as_map(it)).collect())
    }

    fn shown(&self, sentence: &str) -> Outcome<Array> {
        Ok(self.demonstrations(sentence)?.into_iter().map(|it| self.as_map(it)).collect())
    }

    fn first_shown(&self, sentence: &str, slot: &str) -> Outcome<Thing> {
        match self.demonstrations(sentence)?.first().map(|(_, step)| step.value(slot)) {
            Some(Some(Value::Object(object))) => Ok(self.now(object)),
            Some(_) => Err(format!("`{sentence}` has no slot `{slot}`").into()),
            None => Ok(Thing(Err(format!("the bank shows no demonstration of `{sentence}`")))),
        }
    }
}
