//! Playing a form against the bank: which objects its things are, and which of its steps are still open.
//!
//! Each step of the form claims the first completed step that fits it, which also settles which object an indefinite
//! thing is. A step that claims none is open.

mod cast;
mod drafting;
mod groups;
mod stage;
mod state;

use std::collections::BTreeMap;

use cast::{Cast, Player};
use gamma_bank::{
    beliefs::Beliefs,
    step::{Spot, Step},
};
use gamma_evidence::Predicate;
pub use state::Position;
use state::Progress;

use super::{
    types::{Carried, Form},
    walk::Walk,
};
use crate::{
    pack::Pack,
    script::{Draft, PlanError},
};

pub struct Evaluation {
    /// The steps that are still to do, in order. One that cannot be named yet has what the bank lacks.
    pub open: Vec<Result<Draft, String>>,
    /// Where the first of them is in the form or, with none left, the last that was done.
    pub position: Position,
    /// What a plan that began anew now would keep.
    pub carried: Carried,
}

pub fn evaluate(pack: &Pack, form: &Form, beliefs: &Beliefs) -> Result<Evaluation, PlanError> {
    let restart = beliefs.restart.min(beliefs.completed.len());
    let is_irreversible = |step: &&Step| pack.predicates(step).iter().any(Predicate::is_irreversible);
    let mut stage = Progress {
        pack,
        form,
        beliefs,
        // A bottle that is dropped must be taken again, but what it has poured stays poured.
        unclaimed: beliefs.completed[restart..]
            .iter()
            .chain(beliefs.taken_back.iter().filter(is_irreversible))
            .collect(),
        plan_step: restart,
        cast: Cast::new(&form.carried),
        groups: BTreeMap::new(),
        departures: form.carried.departures.clone(),
        looks: vec![],
        uses: BTreeMap::new(),
        part: None,
        action_began: restart,
        here: Position::default(),
        first_open: None,
        open: vec![],
    };
    let held = beliefs
        .held_at_restart
        .as_ref()
        .map(|held| stage.cast.add(Player { spot: Some(Spot::of(held)), ..Player::of(held) }));
    let mut walk = Walk::new(form, &pack.spec().verbs, stage, held);
    walk.all()?;
    let Progress { open, first_open, here, cast, mut departures, .. } = walk.stage;
    departures.retain(|departure| departure.plan_step < beliefs.completed.len());
    let carried = Carried { bindings: cast.settled(form), departures };
    Ok(Evaluation { open, position: first_open.unwrap_or(here), carried })
}
