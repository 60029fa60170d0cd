//! An agent's program, in Rhai. It is run to its end before anything moves, and all that it can do is to list moves.

use std::sync::{Arc, Mutex};

use gamma_tasks::script::sandbox;
use rhai::{Dynamic, Engine, EvalAltResult};

use super::Draft;
use crate::{
    posture::{Attitude, Direction},
    skill::{MAX_MOVES, Move, Readiness, Skill},
};

const MAX_BYTES: usize = 20_000;

type Outcome<T> = Result<T, Box<EvalAltResult>>;

enum Call {
    Move(Move),
    Act(Readiness),
    OtherGrasp,
}

#[derive(Clone, Default)]
struct Calls(Arc<Mutex<Vec<Call>>>);

impl Calls {
    fn add(&self, call: Call) -> Outcome<()> {
        let mut calls = self.0.lock().map_err(|error| error.to_string())?;
        calls.push(call);
        if calls.len() > MAX_MOVES { Err(format!("it makes over {MAX_MOVES} calls").into()) } else { Ok(()) }
    }
}

/// `slots` are the objects that it may name.
pub fn read(program: &str, slots: &[String]) -> Result<Draft, String> {
    if program.len() > MAX_BYTES {
        return Err(format!("it is over {MAX_BYTES} bytes"));
    }
    let calls = Calls::default();
    engine(&calls).run(program).map_err(|error| error.to_string())?;
    let (mut staging, mut ready, mut after) = (vec![], None, vec![]);
    for call in calls.0.lock().map_err(|error| error.to_string())?.drain(..) {
        match call {
            Call::OtherGrasp => return Ok(Draft::OtherGrasp),
            Call::Move(it) => if ready.is_none() { &mut staging } else { &mut after }.push(it),
            Call::Act(_) if ready.is_some() => return Err("it calls vla_act twice".into()),
            Call::Act(readiness) => ready = Some(readiness),
        }
    }
    let skill = Skill { staging, ready: ready.ok_or("it never calls vla_act")?, after };
    if let Some(unknown) = skill.slots().find(|slot| !slots.contains(slot)) {
        return Err(format!("it names {unknown:?}, and the step's objects are {slots:?}"));
    }
    skill.check().map(|()| Draft::Skill(skill))
}

fn engine(calls: &Calls) -> Engine {
    let mut engine = sandbox();
    let [open, close, clear, orient, to, withdraw, act, regrasp] = std::array::from_fn(|_| calls.clone());
    engine
        .register_fn("open_gripper", move || open.add(Call::Move(Move::Open)))
        .register_fn("close_gripper", move || close.add(Call::Move(Move::Close)))
        .register_fn("rise_above", move |slot: String, by: Dynamic| {
            clear.add(Call::Move(Move::Clear { slot, by: metres(by)? }))
        })
        .register_fn("orient", move |pointing: &str, facing: &str| {
            orient
                .add(Call::Move(Move::Orient(Attitude { pointing: direction(pointing)?, facing: direction(facing)? })))
        })
        .register_fn("move_to", move |slot: String, x: Dynamic, y: Dynamic, z: Dynamic| {
            to.add(Call::Move(Move::To { slot, offset: [metres(x)?, metres(y)?, metres(z)?], back: 0.0 }))
        })
        .register_fn("withdraw", move |by: Dynamic| withdraw.add(Call::Move(Move::Withdraw(metres(by)?))))
        .register_fn("vla_act", move |slot: String, within: Dynamic, says: String| {
            act.add(Call::Act(Readiness { slot, within: metres(within)?, says }))
        })
        .register_fn("other_grasp", move || regrasp.add(Call::OtherGrasp));
    engine
}

fn metres(number: Dynamic) -> Outcome<f64> {
    let number = number.as_float().or(number.as_int().map(|whole| whole as f64));
    number.map_err(|kind| format!("a length is a number, and no {kind}").into())
}

fn direction(name: &str) -> Outcome<Direction> {
    let named = Direction::ALL.into_iter().find(|it| it.to_string() == name);
    named.ok_or_else(|| format!("{name:?} is none of down, left, right, forward, back and up").into())
}
