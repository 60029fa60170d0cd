//! The embedded agent. It knows no object and no furniture: every subtask gets the same list, simplest first.

use anyhow::{Context, Result};

use super::{Agent, Draft, Request};
use crate::{
    Subtask,
    posture::{
        Attitude,
        Direction::{self, Down, Forward, Left, Right, Up},
    },
    skill::{Move, Readiness, Skill},
};

/// Where the hand points and faces. Before these, it is tried as it comes.
const ATTITUDES: [(Direction, Direction); 8] = [
    (Down, Left),
    (Left, Up),
    (Right, Up),
    (Forward, Up),
    (Down, Forward),
    (Down, Right),
    (Left, Forward),
    (Right, Forward),
];
/// In metres: how far short of the object the policy takes over, and how far above it. A full hand needs more room.
const EMPTY_STANDOFFS: [(f64, f64); 2] = [(0.1, 0.0), (0.06, 0.0)];
const FULL_STANDOFFS: [(f64, f64); 2] = [(0.16, 0.0), (0.16, 0.06)];
const CLEARANCE: f64 = 0.18;
const OVER: f64 = 0.1;
const WITHDRAWAL: f64 = 0.1;
/// To spare the arm's reach, a level approach first stays this much nearer to the base, and withdraws as little.
const LEVEL_SPARING: f64 = 0.04;
/// It then comes this far back, to where the next skill can turn the hand.
const LEVEL_RETREAT: f64 = 0.18;
const WITHIN: (f64, f64) = (0.008, 0.02);

#[derive(Default)]
pub struct Search {
    /// For places at the edge of the arm's reach: a full hand also tries to come in level, at each of these metres short.
    pub level_standoffs: Vec<f64>,
}

impl Agent for Search {
    fn draft(&mut self, Request { subtask, is_carrying, constraints, failures, .. }: &Request) -> Result<Draft> {
        let tries = |skill: &Skill| failures.iter().filter(|it| it.skill.as_ref() == Some(skill)).count();
        let may_fit = |skill: &Skill| {
            constraints.iter().all(|it| *is_carrying || skill.turns_to().is_some_and(|form| it.allows(Some(form))))
        };
        let standoffs = if *is_carrying { &self.level_standoffs[..] } else { &[] };
        let level = standoffs
            .iter()
            .flat_map(|metres| [LEVEL_SPARING, 0.0].map(|spared| coming_in_level(subtask, *metres, spared)));
        let least_tried = candidates(subtask, *is_carrying).into_iter().chain(level).filter(may_fit).min_by_key(tries);
        let skill =
            least_tried.with_context(|| format!("every way to \"{}\" is ruled out by a later step", subtask.kind))?;
        Ok(if *is_carrying && tries(&skill) > 0 { Draft::OtherGrasp } else { Draft::Skill(skill) })
    }
}

/// A full hand is never turned, as that might spill what it holds.
pub(crate) fn candidates(subtask: &Subtask, is_carrying: bool) -> Vec<Skill> {
    let mut attitudes = vec![None];
    if !is_carrying {
        attitudes.extend(ATTITUDES.map(|(pointing, facing)| Some(Attitude { pointing, facing })));
    }
    let (standoffs, within) = if is_carrying { (FULL_STANDOFFS, WITHIN.1) } else { (EMPTY_STANDOFFS, WITHIN.0) };
    let slot = || subtask.target.clone();
    let skill = |attitude: Option<Attitude>, (back, up): (f64, f64)| {
        let to = |up| Some(Move::To { slot: slot(), offset: [0.0, 0.0, up], back });
        let staging = [
            Some(Move::Clear { slot: slot(), by: CLEARANCE }),
            (!is_carrying).then_some(Move::Open),
            attitude.map(Move::Orient),
            to(up + OVER),
            to(up),
        ];
        Skill {
            staging: staging.into_iter().flatten().collect(),
            ready: Readiness { slot: slot(), within, says: String::new() },
            after: leaving(subtask, is_carrying, WITHDRAWAL),
        }
    };
    standoffs.iter().flat_map(|standoff| attitudes.iter().map(|attitude| skill(*attitude, *standoff))).collect()
}

fn coming_in_level(subtask: &Subtask, metres: f64, spared: f64) -> Skill {
    let (slot, offset) = (|| subtask.target.clone(), [0.0 - spared, 0.0, 0.0]);
    let staging = vec![Move::Clear { slot: slot(), by: metres }, Move::To { slot: slot(), offset, back: metres }];
    let ready = Readiness { slot: slot(), within: LEVEL_SPARING + WITHIN.1, says: String::new() };
    let mut after = leaving(subtask, true, LEVEL_SPARING);
    after.extend(subtask.lets_go().then(|| Move::To {
        slot: slot(),
        offset: [-LEVEL_RETREAT, 0.0, 0.0],
        back: metres,
    }));
    Skill { staging, ready, after }
}

fn leaving(subtask: &Subtask, is_carrying: bool, metres: f64) -> Vec<Move> {
    let ends_empty = subtask.lets_go() || !(is_carrying || subtask.takes());
    if ends_empty { vec![Move::Open, Move::Withdraw(metres)] } else { vec![] }
}
