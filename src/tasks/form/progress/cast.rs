//! Which object each actor is, as far as the bank has settled that.

use std::{collections::BTreeMap, ops::Index};

use gamma_bank::step::Spot;
use gamma_world::object::Object;

use crate::form::{
    selection::Found,
    types::{Amount, Carried, Filter, Form, Thing, ThingId},
    walk::Actor,
};

#[derive(Clone, Debug)]
pub struct Player {
    /// What the operator is asked about, if it is not clear which is meant.
    pub name: String,
    pub classes: Vec<String>,
    pub choice: Choice,
    /// The objects that it may be, best first, or what the bank lacks.
    pub candidates: Result<Vec<Object>, String>,
    /// The one that a completed step has shown it to be.
    pub settled: Option<Object>,
    /// For a cover that is described by what it hides: that thing.
    pub hidden: Option<ThingId>,
    /// For an actor that is a place, or whose former place is known.
    pub spot: Option<Spot>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// It is only named, as in "the red cube". If its track is lost, another of its class is taken for it.
    ByName,
    /// Its words are meant to leave one candidate.
    Single,
    /// Any candidate will do.
    Free,
}

impl Player {
    pub fn named(name: &str, classes: Vec<String>) -> Self {
        let candidates = Err(format!("the bank shows no {name}"));
        Self { name: name.into(), classes, choice: Choice::ByName, candidates, settled: None, hidden: None, spot: None }
    }

    pub fn of(object: &Object) -> Self {
        let named = Self::named(&object.class, vec![object.class.clone()]);
        Self { choice: Choice::Single, settled: Some(object.clone()), ..named }
    }

    pub fn at(spot: Spot) -> Self {
        Self { spot: Some(spot), ..Self::named("place", vec![]) }
    }

    pub fn described(thing: &Thing, found: Found) -> Self {
        let choice = match thing.amount {
            Amount::The if thing.filters.is_empty() => Choice::ByName,
            // Of two empty drawers, either is "the empty one".
            Amount::The if !thing.filters.contains(&Filter::Empty) => Choice::Single,
            _ => Choice::Free,
        };
        let candidates = found.map(|found| found.into_iter().map(|belief| belief.object.clone()).collect());
        let name = thing.words.strip_prefix("the ").unwrap_or(&thing.noun);
        Self { choice, candidates, hidden: thing.hidden(), ..Self::named(name, thing.classes.clone()) }
    }

    /// What it is, or is taken to be for now.
    pub fn object(&self) -> Option<&Object> {
        self.settled.as_ref().or_else(|| self.candidates.as_ref().ok()?.first())
    }

    pub fn track(&self) -> Option<u32> {
        self.object().map(|object| object.track)
    }

    pub fn class(&self) -> Option<&String> {
        self.object().map(|object| &object.class).or(self.classes.first())
    }

    /// Whether a completed step with this object can have been about it.
    pub fn may_be(&self, object: &Object) -> bool {
        let is_of_its_class = self.classes.contains(&object.class);
        // A line has no track only if it has passed unverified.
        if self.choice == Choice::ByName || object.track == Object::UNBOUND {
            return is_of_its_class;
        }
        match (&self.settled, &self.candidates) {
            (Some(settled), _) => settled.is(object),
            (None, Ok(candidates)) => candidates.iter().any(|it| it.is(object)),
            (None, Err(_)) => is_of_its_class,
        }
    }
}

pub struct Cast {
    players: Vec<Player>,
    actors: BTreeMap<ThingId, Actor>,
    /// The tracks of each thing that has an actor, or that is carried over from an earlier plan.
    bindings: BTreeMap<ThingId, Vec<u32>>,
    /// Those that each thing has stood for before.
    released: BTreeMap<ThingId, Vec<u32>>,
    /// Those of an earlier plan, and of each plural that this one has gone through.
    carried: BTreeMap<ThingId, Vec<u32>>,
}

impl Cast {
    pub fn new(carried: &Carried) -> Self {
        Self {
            players: vec![],
            actors: BTreeMap::new(),
            bindings: carried.bindings.clone(),
            released: BTreeMap::new(),
            carried: carried.bindings.clone(),
        }
    }

    pub fn add(&mut self, player: Player) -> Actor {
        self.players.push(player);
        Actor(self.players.len() - 1)
    }

    pub fn actor_of(&self, thing: ThingId) -> Option<Actor> {
        self.actors.get(&thing).copied()
    }

    pub fn assign(&mut self, thing: ThingId, actor: Actor) {
        self.actors.insert(thing, actor);
        self.bind(thing, self[actor].track().into_iter().collect());
    }

    /// With no track, the thing's words decide again.
    pub fn bind(&mut self, thing: ThingId, tracks: Vec<u32>) {
        if tracks.is_empty() {
            self.bindings.remove(&thing);
        } else {
            self.bindings.insert(thing, tracks);
        }
    }

    /// Takes a thing's actor from it. Gives every track that it has stood for.
    pub fn release(&mut self, thing: ThingId) -> Vec<u32> {
        let track = self.actors.remove(&thing).and_then(|actor| self[actor].track());
        self.bindings.remove(&thing);
        let released = self.released.entry(thing).or_default();
        released.extend(track);
        released.clone()
    }

    pub fn settle(&mut self, actor: Actor, object: &Object) {
        self.players[actor.0].settled = Some(object.clone());
        for (thing, _) in self.actors.iter().filter(|(_, its)| **its == actor) {
            self.bindings.insert(*thing, vec![object.track]);
        }
    }

    pub fn bindings(&self) -> &BTreeMap<ThingId, Vec<u32>> {
        &self.bindings
    }

    pub fn carry(&mut self, group: ThingId, members: &[u32]) {
        self.carried.insert(group, members.into());
    }

    /// Each thing that completed steps have settled, in this plan or an earlier one, with its tracks.
    pub fn settled(&self, form: &Form) -> BTreeMap<ThingId, Vec<u32>> {
        let singles = self.actors.iter().filter(|(thing, _)| !form.thing(**thing).amount.is_plural());
        let own = singles.filter_map(|(thing, actor)| Some((*thing, vec![self[*actor].settled.as_ref()?.track])));
        self.carried.clone().into_iter().chain(own).collect()
    }
}

impl Index<Actor> for Cast {
    type Output = Player;

    fn index(&self, actor: Actor) -> &Player {
        &self.players[actor.0]
    }
}
