//! How far the bank has come through a form, as the walk goes on.

use std::collections::{BTreeMap, VecDeque};

use gamma_bank::{
    beliefs::{Belief, Beliefs},
    step::Step,
};
use gamma_world::{classes::Class, object::Object};

use super::cast::{Cast, Player};
use crate::{
    form::{
        selection::Selection,
        types::{Action, Amount, Condition, Departure, Form, Part, ThingId},
        walk::{Actor, Call},
    },
    pack::Pack,
    script::Draft,
};

#[derive(Clone, Debug, Default)]
pub struct Position {
    /// Indices into the form's parts, and into that part's nodes.
    pub part: usize,
    pub node: usize,
    /// The action that the step belongs to, and the tracks that its thing and its target are taken to be.
    pub action: Option<(Action, [Option<u32>; 2])>,
}

/// One pass through a plural.
pub struct Group {
    /// Its members as the pass began. Those that come later join an "every".
    pub members: Vec<Object>,
    /// Those that were where they should be already, and so are left out of this pass.
    pub in_place: Vec<Object>,
    /// One for each round so far.
    pub actors: Vec<Actor>,
    /// Whether the members are those of an earlier pass, as for "them".
    pub is_closed: bool,
}

pub struct Progress<'a> {
    pub pack: &'a Pack,
    pub form: &'a Form,
    pub beliefs: &'a Beliefs,
    pub unclaimed: VecDeque<&'a Step>,
    /// The number of the next step, if every one before it is done in its turn.
    pub plan_step: usize,
    pub cast: Cast,
    pub groups: BTreeMap<ThingId, Group>,
    pub departures: Vec<Departure>,
    /// Each step that has opened or closed something: its track, and the step's number.
    pub looks: Vec<(u32, usize)>,
    /// How often each sentence has been said, for its "for the second time".
    pub uses: BTreeMap<String, u32>,
    pub part: Option<&'a Part>,
    /// The number of the present action's first step.
    pub action_began: usize,
    pub here: Position,
    pub first_open: Option<Position>,
    pub open: Vec<Result<Draft, String>>,
}

impl<'a> Progress<'a> {
    /// The objects just before a step was first completed, or else as they are now.
    pub fn scene_before(&self, plan_step: usize) -> &'a [Belief] {
        self.beliefs.past.scene_before(plan_step).unwrap_or(&self.beliefs.objects)
    }

    pub fn selection(&self) -> Selection<'_> {
        Selection {
            pack: self.pack,
            form: self.form,
            beliefs: self.beliefs,
            scene: self.scene_before(self.plan_step),
            plan_step: self.plan_step,
            bindings: self.cast.bindings(),
            looks: &self.looks,
        }
    }

    pub fn holds(&self, Condition { subject, filters, is_negated, .. }: &Condition) -> Result<bool, String> {
        let (selection, thing) = (self.selection(), self.form.thing(*subject));
        let found = match (selection.meant(*subject), thing.amount) {
            (Err(lacking), Amount::The | Amount::All) if !filters.is_empty() => return Err(lacking),
            (found, _) => found.unwrap_or_default(),
        };
        let passing = selection.narrowed(thing, found.clone(), filters)?.len();
        let holds = match thing.amount {
            Amount::Any => passing > 0,
            Amount::Count(count) => passing >= count as usize,
            Amount::The if passing > 0 && passing < found.len() => {
                return Err(format!("the bank shows several of {}, and it is so of only some", thing.words));
            }
            Amount::The | Amount::All => passing > 0 && passing == found.len(),
        };
        Ok(holds != *is_negated)
    }

    /// Takes the first completed step that this call would have made.
    pub fn claim(&mut self, Call { verb, thing, target }: &Call, target_is_cited: bool) -> Option<&'a Step> {
        let actors = [Some(*thing), target.filter(|_| target_is_cited)];
        let spec = self.pack.spec();
        let cast_in = |step| spec.roles(step).into_iter().zip(actors).filter_map(|(object, actor)| object.zip(actor));
        let fits = |step: &&'a Step| {
            spec.serves(&step.sentence, verb) && cast_in(step).all(|(object, actor)| self.cast[actor].may_be(object))
        };
        let step = self.unclaimed.remove(self.unclaimed.iter().position(fits)?)?;
        cast_in(step).for_each(|(object, actor)| self.cast.settle(actor, object));
        *self.uses.entry(step.sentence.clone()).or_default() += 1;
        Some(step)
    }

    pub fn leave_open(&mut self, draft: Result<Draft, String>) {
        self.first_open.get_or_insert_with(|| self.here.clone());
        self.open.push(draft);
    }

    /// The actor for another class that stands for this one in a step: a door's handle, or a drawer's floor.
    pub fn proxy(&mut self, actor: Actor, proxy_of: fn(&Class) -> &Option<String>) -> Actor {
        match self.cast[actor].class().and_then(|class| proxy_of(self.pack.spec().classes.get(class)?).as_ref()) {
            Some(class) => self.cast.add(Player::named(class, vec![class.clone()])),
            None => actor,
        }
    }
}
