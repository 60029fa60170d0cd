//! A clause with its things known, and the nodes that do it for each of them.

use gamma_world::classes::Role;
use indexmap::IndexSet;

use super::{
    misreading::Misreading,
    reader::{Read, Reader},
};
use crate::{
    form::{Action, Amount, Filter, Form, Node, Thing, ThingId},
    lexicon::tokens::Span,
    spec::Hand,
    verbs::{PUT_AT, PUT_BACK, PUT_IN, PUT_ON, STACK, SWAP, is_like},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Any,
    AsSaid,
    Reversed,
}

#[derive(Clone, Debug)]
pub struct Deed {
    pub span: Span,
    pub things: Vec<ThingId>,
    /// What is done to each thing in turn: a verb, and its target.
    pub verbs: Vec<(String, Option<ThingId>)>,
    /// For a pick: the words that say where its things are taken from, if those are known by that.
    pub source: Option<String>,
    pub times: u32,
    pub order: Order,
}

impl Deed {
    pub fn is_of_several(&self, form: &Form) -> bool {
        self.things.len() > 1 || self.things.iter().any(|it| form.thing(*it).amount.is_plural())
    }
}

impl Reader<'_> {
    pub fn nodes_of(&mut self, mut deed: Deed) -> Read<Vec<Node>> {
        self.check(&deed)?;
        if deed.order == Order::Reversed {
            deed.things.reverse();
        }
        let nodes = match &deed.verbs[..] {
            [(verb, base)] if verb == STACK && (base.is_none() || deed.is_of_several(self.form)) => {
                vec![Node::Stack { group: self.group(&deed, "stacked")?, base: *base }]
            }
            [(verb, other)] if verb == SWAP => vec![Node::Swap(self.pair(&deed, *other)?)],
            _ => self.for_each_thing(&deed),
        };
        Ok(if deed.times == 1 { nodes } else { vec![Node::Repeat { times: deed.times, body: nodes }] })
    }

    fn for_each_thing(&mut self, deed: &Deed) -> Vec<Node> {
        let are_singles = deed.things.iter().all(|it| self.form.thing(*it).amount == Amount::The);
        let are_placed = deed.verbs.iter().all(|(verb, _)| self.verbs()[verb].after == Some(Hand::Empty));
        // "Put the red and the green cube on the plate" does not say which goes first.
        let is_in_any_order = deed.things.len() > 1 && are_placed && deed.order == Order::Any;
        let things = if is_in_any_order && are_singles {
            vec![self.list_of(&deed.things)]
        } else if is_in_any_order && self.are_whole_classes(&deed.things) {
            vec![self.union_of(&deed.things)]
        } else {
            deed.things.clone()
        };
        things.into_iter().flat_map(|thing| self.for_one_thing(deed, thing)).collect()
    }

    fn for_one_thing(&mut self, deed: &Deed, thing: ThingId) -> Vec<Node> {
        let action = |(verb, target): &(String, Option<ThingId>)| {
            let target = if verb == PUT_BACK { Some(thing) } else { *target };
            Node::Act(Action { verb: verb.clone(), thing, target })
        };
        let mut body: Vec<Node> = deed.verbs.iter().map(action).collect();
        // What is where it should be is left there.
        if let [(verb, Some(target))] = &deed.verbs[..]
            && self.puts_on_a_thing(verb)
            && self.form.thing(thing).amount == Amount::All
            && self
                .pack
                .is_some_and(|pack| self.form.thing(*target).classes.iter().all(|it| !pack.spec().classes[it].shuts()))
            && self.form.focus.actions.iter().filter(|it| it.thing == thing).count() <= 1
            && deed.times == 1
        {
            self.form.things[thing.0].filters.extend([Filter::Not(*target), Filter::Off(*target)]);
        }
        let targets =
            deed.verbs.iter().filter(|(verb, _)| self.verbs()[verb].after.is_none()).filter_map(|(_, target)| *target);
        // Of a list, it is the list's own order that is reversed.
        let is_reversed = deed.order == Order::Reversed && deed.things.len() == 1;
        for group in targets.chain([thing]).filter(|it| self.form.thing(*it).amount.is_plural()) {
            body = vec![Node::ForEach { group, is_reversed, body }];
        }
        body
    }

    /// As in "the red and green cubes".
    fn are_whole_classes(&self, things: &[ThingId]) -> bool {
        self.pack.is_some()
            && things.iter().map(|it| self.form.thing(*it)).all(|it| it.amount == Amount::All && it.filters.is_empty())
    }

    fn union_of(&mut self, members: &[ThingId]) -> ThingId {
        let things = || members.iter().map(|it| self.form.thing(*it));
        let words = things().map(|it| it.words.as_str()).collect::<Vec<_>>().join(" and ");
        let classes: IndexSet<String> = things().flat_map(|it| it.classes.clone()).collect();
        let classes = classes.into_iter().collect();
        self.form.add(Thing { noun: words.clone(), words, classes, amount: Amount::All, filters: vec![] })
    }

    fn list_of(&mut self, members: &[ThingId]) -> ThingId {
        let list = self.union_of(members);
        self.form.things[list.0].amount = Amount::Count(members.len() as u32);
        self.form.things[list.0].filters.push(Filter::Among(members.into()));
        list
    }

    fn group(&mut self, deed: &Deed, participle: &str) -> Read<ThingId> {
        let is_plural = |thing: &ThingId| self.form.thing(*thing).amount.is_plural();
        match &deed.things[..] {
            [group] if is_plural(group) => Ok(*group),
            members @ [_, _, ..] if !members.iter().any(is_plural) => Ok(self.list_of(members)),
            members @ [_, _, ..] if self.are_whole_classes(members) => Ok(self.union_of(members)),
            _ => Err(Misreading::Ambiguous(format!(
                "\"{}\": which things are to be {participle}?",
                self.tokens.text(&deed.span)
            ))),
        }
    }

    fn pair(&mut self, deed: &Deed, other: Option<ThingId>) -> Read<ThingId> {
        let mut things: Vec<ThingId> = deed.things.iter().copied().chain(other).collect();
        // "The red and green cubes" are then one of each.
        if things.len() == 2 && self.are_whole_classes(&things) {
            for id in &mut things {
                let all = self.form.thing(*id);
                *id = self.form.add(Thing { words: format!("the {}", all.noun), amount: Amount::The, ..all.clone() });
            }
        }
        let pair = self.group(&Deed { things, ..deed.clone() }, "swapped")?;
        let mut thing = self.form.thing(pair).clone();
        if !matches!(thing.amount, Amount::Count(2) | Amount::All) {
            return Err(Misreading::Ambiguous(format!("which two of {} are to be swapped?", thing.words)));
        }
        thing.amount = Amount::Count(2);
        if !matches!(thing.filters.first(), Some(Filter::Among(_))) {
            thing.filters.push(Filter::Pair);
        }
        Ok(self.form.add(thing))
    }

    fn check(&self, deed: &Deed) -> Read<()> {
        let words = |thing: ThingId| &self.form.thing(thing).words;
        for (at, &thing) in deed.things.iter().enumerate() {
            if deed.things[..at].iter().any(|earlier| self.is_the_same(*earlier, thing)) {
                return Err(Misreading::Contradiction(format!(
                    "it names {} twice; say \"the other\" for a second",
                    words(thing)
                )));
            }
            for (verb, target) in &deed.verbs {
                let spec = &self.verbs()[verb];
                if (spec.before == Some(Hand::Full) || spec.after == Some(Hand::Full) || verb == SWAP)
                    && self.is_a_fixture(thing)
                {
                    return Err(Misreading::Impossible(format!(
                        "{} is a fixture in this pack, and is never picked up",
                        words(thing)
                    )));
                }
                let Some(target) = target.filter(|_| verb != PUT_AT && verb != PUT_BACK) else { continue };
                if self.is_the_same(thing, target) {
                    return Err(Misreading::Contradiction(format!(
                        "{} would be its own place; say \"the other\" for a second",
                        words(thing)
                    )));
                }
                if self.pack.is_some() && self.form.thing(target).amount.is_plural() && spec.after.is_some() {
                    return Err(Misreading::Ambiguous(format!("which of {} is meant?", words(target))));
                }
                if spec.after == Some(Hand::Empty) && self.is_put_on(target, thing) {
                    return Err(Misreading::Contradiction(format!(
                        "{} and {} would each be on the other",
                        words(thing),
                        words(target)
                    )));
                }
            }
        }
        Ok(())
    }

    fn is_the_same(&self, a: ThingId, b: ThingId) -> bool {
        let (first, second) = (self.form.thing(a), self.form.thing(b));
        a == b
            || first.amount == Amount::The
                && (first.amount, &first.words, &first.filters) == (second.amount, &second.words, &second.filters)
    }

    fn is_a_fixture(&self, thing: ThingId) -> bool {
        self.pack.is_some_and(|pack| {
            self.form.thing(thing).classes.iter().all(|it| pack.classes().role(it) == Some(Role::Fixture))
        })
    }

    /// Whether the last thing that was asked of `upper` is to be on `lower`.
    fn is_put_on(&self, upper: ThingId, lower: ThingId) -> bool {
        let last = self.form.focus.actions.iter().rfind(|action| action.thing == upper);
        last.is_some_and(|it| self.puts_on_a_thing(&it.verb) && it.target == Some(lower))
    }

    fn puts_on_a_thing(&self, verb: &str) -> bool {
        is_like(self.verbs(), verb, PUT_ON) || is_like(self.verbs(), verb, PUT_IN)
    }
}
