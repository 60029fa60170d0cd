//! The bank as a plan's script sees it. It keeps what the script has asked, to tell when the script must run again.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use gamma_bank::beliefs::Beliefs;
use gamma_world::{
    classes::ClassTable,
    geometry::{self, Pixel},
};
use rhai::{Array, Dynamic, Engine, EvalAltResult, Map};

use super::known::{Answer, Known, PastStep, Thing};
use crate::spec::PackSpec;

/// No more questions than this are kept, so that a script that asks in a long loop cannot fill the memory.
const MAX_KEPT_QUESTIONS: usize = 100;

pub(super) type Outcome<T> = Result<T, Box<EvalAltResult>>;

pub(super) fn register(engine: &mut Engine) {
    engine
        .register_type_with_name::<Thing>("object")
        .register_get("known", |thing: &mut Thing| thing.object.is_ok())
        .register_get("class", |thing: &mut Thing| outcome(thing.known().map(|object| object.class.clone())))
        .register_get("row", |thing: &mut Thing| outcome(thing.known().map(|object| i64::from(object.point.row))))
        .register_get("col", |thing: &mut Thing| outcome(thing.known().map(|object| i64::from(object.point.col))))
        .register_fn("==", |a: Thing, b: Thing| a.is(&b))
        .register_fn("!=", |a: Thing, b: Thing| !a.is(&b))
        .register_fn("unknown", |why: &str| Thing::of(Err(why.into())))
        .register_fn("nearest", |things: Array, row: i64, col: i64| {
            nearest(things, Pixel { row: row as i32, col: col as i32 })
        })
        .register_fn("nearest", |things: Array, to: Thing| match to.object {
            Ok(to) => nearest(things, to.point),
            Err(why) => Ok(Thing::of(Err(why))),
        });
    engine
        .register_type_with_name::<BankView>("bank")
        .register_fn("find", |bank: BankView, name: String| {
            outcome(bank.look_for(name, Known::find, |thing| thing.object.is_err()))
        })
        .register_fn("all", |bank: BankView, name: String| things(bank.look_for(name, Known::all, Vec::is_empty)))
        .register_fn("ever", |bank: BankView, name: String| things(bank.look_for(name, Known::ever, Vec::is_empty)))
        .register_fn("appeared_in", |bank: BankView, name: String, plan_step: i64| {
            things(bank.ask(move |known| known.appeared_in(&name, plan_step)))
        })
        .register_fn("empty_in", |bank: BankView, name: String, plan_step: i64| {
            things(bank.ask(move |known| known.empty_in(&name, plan_step)))
        })
        .register_fn("cover_of", |bank: BankView, thing: Thing| bank.ask(move |known| known.cover_of(&thing)))
        .register_fn("completed", |bank: BankView, sentence: String| {
            steps(bank.ask(move |known| known.completed(&sentence)))
        })
        .register_fn("shown", |bank: BankView, sentence: String| {
            steps(bank.look_for(sentence, Known::shown, Vec::is_empty))
        })
        .register_fn("first_shown", |bank: BankView, sentence: String, slot: String| {
            outcome(bank.ask(move |known| known.first_shown(&sentence, &slot)))
        });
}

fn outcome<T>(answer: Answer<T>) -> Outcome<T> {
    answer.map_err(Into::into)
}

fn things(answer: Answer<Vec<Thing>>) -> Outcome<Array> {
    Ok(answer?.into_iter().map(Dynamic::from).collect())
}

fn steps(answer: Answer<Vec<PastStep>>) -> Outcome<Array> {
    let slots = |things: Vec<(String, Thing)>| -> Map {
        things.into_iter().map(|(slot, thing)| (slot.into(), Dynamic::from(thing))).collect()
    };
    let as_map = |PastStep { order, then, now }| {
        let mut map = Map::from([("order".into(), (order as i64).into()), ("then".into(), slots(then).into())]);
        map.extend(slots(now));
        Dynamic::from_map(map)
    };
    Ok(answer?.into_iter().map(as_map).collect())
}

fn nearest(things: Array, to: Pixel) -> Outcome<Thing> {
    let things =
        Dynamic::from(things).into_typed_array::<Thing>().map_err(|_| "`nearest` takes an array of objects")?;
    let found = geometry::nearest(things.into_iter().flat_map(|it| it.object), |object| object.point.distance(to));
    Ok(Thing::of(found.ok_or_else(|| format!("the bank shows no such object near {to}"))))
}

/// Asks one of a script's questions again, and says whether the answer is the same.
type SameAnswer = Box<dyn Fn(&Known) -> bool + Send>;

#[derive(Clone)]
pub struct BankView {
    known: Arc<Known>,
    /// Shared by the clones that a script makes.
    questions: Arc<Mutex<Vec<SameAnswer>>>,
    /// The first name of which the script has found nothing.
    not_found: Arc<OnceLock<String>>,
}

impl BankView {
    pub fn new(spec: &PackSpec, classes: &ClassTable, beliefs: &Arc<Beliefs>) -> Self {
        Self {
            known: Arc::new(Known::new(spec, classes, beliefs)),
            questions: Arc::default(),
            not_found: Arc::default(),
        }
    }

    /// Whether `later` gives the same answer to all that a script has asked here. It would then give the same steps.
    pub fn answers_as(&self, later: &Self) -> bool {
        let questions = self.questions();
        questions.len() < MAX_KEPT_QUESTIONS && questions.iter().all(|is_the_same| is_the_same(&later.known))
    }

    /// What the script has looked for in vain. A plan with no steps is then no sign that nothing is left to do.
    pub fn lacking(&self) -> Option<String> {
        self.not_found.get().map(|name| format!("the bank shows no {name}"))
    }

    fn look_for<T: Clone + PartialEq + Send + 'static>(
        &self,
        name: String,
        question: fn(&Known, &str) -> Answer<T>,
        is_nothing: fn(&T) -> bool,
    ) -> Answer<T> {
        let asked = name.clone();
        let answer = self.ask(move |known| question(known, &asked))?;
        if is_nothing(&answer) {
            self.not_found.get_or_init(|| name);
        }
        Ok(answer)
    }

    fn ask<T: Clone + PartialEq + Send + 'static>(&self, question: impl Fn(&Known) -> T + Send + 'static) -> T {
        let answer = question(&self.known);
        let mut questions = self.questions();
        if questions.len() < MAX_KEPT_QUESTIONS {
            let kept = answer.clone();
            questions.push(Box::new(move |later| question(later) == kept));
        }
        answer
    }

    fn questions(&self) -> MutexGuard<'_, Vec<SameAnswer>> {
        self.questions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
