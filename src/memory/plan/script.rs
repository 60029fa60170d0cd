//! Plans written in Rhai. A script can reach the instruction's slots and the bank, and nothing else.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use rhai::{AST, Array, Dynamic, Engine, EvalAltResult, Map, Scope};

use super::{Draft, Given, Lookup, MAX_STEPS, PlanError, find, present};
use crate::{
    beliefs::{Beliefs, Place},
    pack::{Filler, Pack, Task},
    step::{Object, Step, Value},
    yaml::{FileError, TextFile, suggestion},
};

/// About a hundred times what the longest bundled plan takes.
const MAX_OPERATIONS: u64 = 500_000;

static ENGINE: LazyLock<Engine> = LazyLock::new(engine);

type Outcome<T> = Result<T, Box<EvalAltResult>>;

#[derive(Debug)]
pub struct Script {
    file: String,
    ast: AST,
}

impl Script {
    pub fn compile(source: &TextFile) -> Result<Self, FileError> {
        let file = source.name.clone();
        match ENGINE.compile(source.with_plain_spaces()) {
            Ok(ast) => Ok(Self { file, ast }),
            Err(error) => Err(FileError { file, line: error.position().line(), message: error.err_type().to_string() }),
        }
    }

    pub(super) fn run(&self, pack: &Pack, task: &Task, beliefs: &Beliefs) -> Result<Vec<Draft>, PlanError> {
        let mut scope = Scope::new();
        scope.push_constant("bank", BankView(Arc::new(Known::new(pack, beliefs))));
        for slot in pack.spec().tasks[task.index].slots.keys() {
            let value = task.slots.get(slot).map_or(Dynamic::UNIT, |filler| match filler {
                Filler::Number(number) => i64::from(*number).into(),
                Filler::Name(name) => name.into(),
            });
            scope.push_constant_dynamic(slot, value);
        }
        let fault = |why: &dyn std::fmt::Display| PlanError(format!("{}: {why}", self.file));
        let steps: Dynamic = ENGINE.eval_ast_with_scope(&mut scope, &self.ast).map_err(|error| fault(&error))?;
        let steps = steps.into_typed_array::<Draft>().map_err(|_| fault(&"it must end with an array of steps"))?;
        if steps.len() > MAX_STEPS {
            return Err(fault(&format!("it gives {} steps, and the limit is {MAX_STEPS}", steps.len())));
        }
        Ok(steps)
    }
}

fn engine() -> Engine {
    let mut engine = Engine::new();
    engine
        .set_max_operations(MAX_OPERATIONS)
        .set_max_call_levels(16)
        .set_max_expr_depths(64, 64)
        .set_max_array_size(10 * MAX_STEPS)
        .set_max_map_size(10 * MAX_STEPS)
        .set_max_string_size(10_000)
        .disable_symbol("eval")
        .disable_symbol("sleep")
        .on_print(|_| {})
        .on_debug(|_, _, _| {});
    engine
        .register_type_with_name::<Draft>("step")
        .register_fn("step", step)
        .register_fn("step", |sentence: &str| step(sentence, Map::new()));
    engine
        .register_type_with_name::<Thing>("object")
        .register_get("known", |thing: &mut Thing| thing.0.is_ok())
        .register_get("class", |thing: &mut Thing| thing.known().map(|object| object.class.clone()))
        .register_get("row", |thing: &mut Thing| thing.known().map(|object| i64::from(object.point.row)))
        .register_get("col", |thing: &mut Thing| thing.known().map(|object| i64::from(object.point.col)));
    engine
        .register_type_with_name::<BankView>("bank")
        .register_fn("find", |bank: BankView, name: &str| bank.0.find(name))
        .register_fn("all", |bank: BankView, name: &str| bank.0.all(name))
        .register_fn("cover_of", |bank: BankView, thing: Thing| bank.0.cover_of(thing))
        .register_fn("shown", |bank: BankView, sentence: &str| bank.0.shown(sentence))
        .register_fn("first_shown", |bank: BankView, sentence: &str, slot: &str| bank.0.first_shown(sentence, slot));
    engine
}

fn step(sentence: &str, slots: Map) -> Outcome<Draft> {
    let given = |slot: &str, value: Dynamic| {
        let given = if let Some(thing) = value.clone().try_cast::<Thing>() {
            Given::Object(thing.0)
        } else if let Some(number) = value.as_int().ok().and_then(|number| number.try_into().ok()) {
            Given::Filler(Filler::Number(number))
        } else {
            let misfit = |_| format!("the value for `{slot}` must be an object, a whole number from 0, or a string");
            Given::Filler(Filler::Name(value.into_string().map_err(misfit)?))
        };
        Ok((slot.into(), given))
    };
    let fillers = slots.into_iter().map(|(slot, value)| given(&slot, value)).collect::<Outcome<_>>()?;
    Ok(Draft { sentence: sentence.into(), fillers })
}

/// An object that the bank may not know yet. A step that cites an unknown one waits.
#[derive(Clone)]
struct Thing(Lookup);

impl Thing {
    fn known(&self) -> Outcome<&Object> {
        self.0.as_ref().map_err(|why| format!("{why}; test `.known` first").into())
    }
}

#[derive(Clone)]
struct BankView(Arc<Known>);

/// Rhai holds no borrowed values, so this owns what a script may ask about.
struct Known {
    beliefs: Beliefs,
    /// The classes that each class's or group's name stands for.
    members: IndexMap<String, Vec<String>>,
    demonstrated_sentences: Vec<String>,
}

impl Known {
    fn new(pack: &Pack, beliefs: &Beliefs) -> Self {
        let spec = pack.spec();
        let names = spec.classes.iter().flat_map(|(name, class)| [Some(name), class.group.as_ref()]).flatten();
        let demonstrated = spec.sentences.iter().filter(|(_, sentence)| sentence.demonstrated);
        Self {
            beliefs: beliefs.clone(),
            members: names.map(|name| (name.clone(), pack.members(name).map(String::from).collect())).collect(),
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

    fn cover_of(&self, Thing(hidden): Thing) -> Thing {
        Thing(hidden.and_then(|hidden| {
            let belief = self.beliefs.objects.iter().find(|belief| belief.object == hidden);
            let cover = belief.and_then(|belief| self.beliefs.cover_of(belief));
            cover.cloned().ok_or_else(|| format!("the bank shows nothing over the {}", hidden.class))
        }))
    }

    fn demonstrations(&self, sentence: &str) -> Outcome<Vec<&Step>> {
        if !self.demonstrated_sentences.iter().any(|name| name == sentence) {
            let hint = suggestion(sentence, self.demonstrated_sentences.iter().map(String::as_str));
            return Err(format!("`{sentence}` is no demonstrated sentence; {hint}").into());
        }
        Ok(self.beliefs.demonstrated.iter().map(|(_, step)| step).filter(|step| step.sentence == sentence).collect())
    }

    /// An object of an old line, where the bank has it now.
    fn now(&self, then: &Object) -> Thing {
        Thing(match self.beliefs.about(then.track) {
            Some(belief) if belief.place == Place::Gone => Err(format!("the {} is gone", belief.object)),
            Some(belief) => Ok(belief.object.clone()),
            None => Ok(then.clone()),
        })
    }

    fn shown(&self, sentence: &str) -> Outcome<Array> {
        let slots = |step: &Step| -> Map {
            step.objects().map(|(slot, object)| (slot.into(), Dynamic::from(self.now(object)))).collect()
        };
        Ok(self.demonstrations(sentence)?.into_iter().map(|step| slots(step).into()).collect())
    }

    fn first_shown(&self, sentence: &str, slot: &str) -> Outcome<Thing> {
        match self.demonstrations(sentence)?.first().map(|step| step.value(slot)) {
            Some(Some(Value::Object(object))) => Ok(self.now(object)),
            Some(_) => Err(format!("`{sentence}` has no slot `{slot}`").into()),
            None => Ok(Thing(Err(format!("the bank shows no demonstration of `{sentence}`")))),
        }
    }
}
