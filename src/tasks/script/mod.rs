//! Plans written in Rhai. A script can reach the instruction's slots and the bank, and nothing else.

mod bank_view;
mod draft;
mod known;

use crate::spec::{Filler, Slots, TaskSpec};
pub(crate) use bank_view::BankView;
use bank_view::Outcome;
pub use draft::PlanError;
pub(crate) use draft::{Draft, Given, MAX_STEPS};
use gamma_text::yaml::{FileError, TextFile};
use known::Thing;
use rhai::{AST, Dynamic, Engine, Map, Scope};
use std::sync::LazyLock;

/// About a hundred times what the longest bundled plan takes.
const MAX_OPERATIONS: u64 = 500_000;

static ENGINE: LazyLock<Engine> = LazyLock::new(engine);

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

    pub(crate) fn run(&self, task: &TaskSpec, slots: &Slots, bank: BankView) -> Result<Vec<Draft>, PlanError> {
        let mut scope = Scope::new();
        scope.push_constant("bank", bank);
        for slot in task.slots.keys() {
            let value = slots.get(slot).map_or(Dynamic::UNIT, |filler| match filler {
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

/// An engine that reaches nothing but what is registered with it, and stops whatever loops or grows.
pub fn sandbox() -> Engine {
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
}

fn engine() -> Engine {
    let mut engine = sandbox();
    engine
        .register_type_with_name::<Draft>("step")
        .register_fn("step", step)
        .register_fn("step", |sentence: &str| step(sentence, Map::new()));
    bank_view::register(&mut engine);
    engine
}

fn step(sentence: &str, slots: Map) -> Outcome<Draft> {
    let given = |slot: &str, value: Dynamic| {
        let given = if let Some(thing) = value.clone().try_cast::<Thing>() {
            match thing {
                Thing { name: Some(name), .. } => Given::Filler(Filler::Name(name)),
                Thing { object: Ok(object), is_remembered: true, .. } => Given::Remembered(object),
                Thing { object, .. } => Given::Object(object),
            }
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
