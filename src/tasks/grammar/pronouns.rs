//! What "it", "them" and a second "the cube" stand for. Where two things fit, the user is asked.

use gamma_world::classes::Role;

use super::{
    misreading::Misreading,
    nouns::Head,
    reader::{Read, Reader},
    syntax::{Determiner, Noun},
};
use crate::{
    form::{Action, Amount, Filter, ThingId},
    lexicon::words::{BENCHES, LIDS, PAIRS, is_in},
    spec::Hand,
    verbs::{CLOSE, COVER, LIFT_COVER, OPEN},
};

impl Reader<'_> {
    /// For a pronoun that a verb acts on. "Them" may be several things.
    pub fn things_meant(&self, pronoun: &Noun, verb: &str) -> Read<Vec<ThingId>> {
        let focus = &self.form.focus;
        if pronoun.determiner == Determiner::Them {
            let is_several = |things: &[ThingId]| match things {
                [only] => self.form.thing(*only).amount.is_plural() || self.is_a_pair(*only),
                several => !several.is_empty(),
            };
            // A thing and what it was put in would be carried as one, which no verb does.
            let is_carried = self.verbs()[verb].before == Some(Hand::Full);
            let both = if is_carried { vec![] } else { [&focus.things[..], &focus.places].concat() };
            // "Put the red cube on the plate, then the green one, then put them back".
            let mut alike: Vec<ThingId> = vec![];
            let is_like_the_last = |it: &&Action| {
                focus.actions.last().is_some_and(|last| (&last.verb, last.target) == (&it.verb, it.target))
            };
            for action in focus.actions.iter().filter(is_like_the_last) {
                if !alike.contains(&action.thing) {
                    alike.push(action.thing);
                }
            }
            let meant = [focus.things.clone(), alike, both].into_iter().find(|things| is_several(things));
            return meant.ok_or_else(|| self.unclear(pronoun, &[]));
        }
        if let Some(covering) = focus.actions.last().filter(|it| verb == LIFT_COVER && it.verb == COVER) {
            return Ok(covering.target.into_iter().collect());
        }
        let is_a_stroke = verb == OPEN || verb == CLOSE;
        let last_opened =
            focus.actions.iter().rev().filter(|it| it.verb == OPEN || it.verb == CLOSE).map(|it| it.thing);
        let mut candidates = match (&focus.things[..], &focus.places[..]) {
            ([], _) => vec![],
            (_, [_, ..]) if is_a_stroke => focus.places.clone(),
            _ if is_a_stroke => last_opened.take(1).chain(focus.things.clone()).take(focus.things.len()).collect(),
            (things, _) if focus.is_held => things.to_vec(),
            (things, places) => {
                // A condition's place is not what it is about.
                let is_a_target = |it: &&ThingId| focus.actions.iter().any(|action| action.target == Some(**it));
                let places = places.iter().filter(is_a_target).filter(|it| self.may_be_acted_on(**it, verb));
                things.iter().chain(places).copied().collect()
            }
        };
        candidates.dedup();
        match candidates[..] {
            [only] if !self.form.thing(only).amount.is_plural() => Ok(vec![only]),
            _ => Err(self.unclear(pronoun, &candidates)),
        }
    }

    /// For a pronoun after a link, which is none of the clause's `others`.
    pub fn place_meant(&self, pronoun: &Noun, others: &[ThingId]) -> Read<ThingId> {
        let focus = &self.form.focus;
        let mut candidates: Vec<ThingId> = focus.things.iter().chain(&focus.places).copied().collect();
        candidates.retain(|it| !others.contains(it) && (self.pack.is_some() || !self.is_the_bench_itself(*it)));
        candidates.dedup();
        // "Open the drawer, pick up the can and put it inside".
        if candidates.is_empty() {
            candidates.extend(focus.actions.iter().rfind(|it| it.verb == OPEN).map(|it| it.thing));
        }
        match candidates[..] {
            [only] => Ok(only),
            _ => Err(self.unclear(pronoun, &candidates)),
        }
    }

    /// The earlier thing that a plain "the cube" is, if there is one.
    pub fn mentioned_before(&self, head: &Head, amount: Amount, others: &[ThingId]) -> Read<Option<ThingId>> {
        let fits = |id: &ThingId| {
            let earlier = self.form.thing(*id);
            let is_of_the_kind = match self.pack {
                Some(_) => earlier.classes.iter().all(|class| head.classes.contains(class)),
                None => {
                    let name = head.name.strip_prefix("same ").unwrap_or(&head.name);
                    let is_its_lid = earlier.hidden().is_some() && is_in(LIDS, name);
                    earlier.noun == name || earlier.noun.ends_with(&format!(" {name}")) || is_its_lid
                }
            };
            let is_a_list = matches!(earlier.filters.first(), Some(Filter::Among(_)));
            is_of_the_kind && earlier.amount.is_plural() == amount.is_plural() && !others.contains(id) && !is_a_list
        };
        let mut fitting = self.acted_on();
        fitting.retain(fits);
        // "The red cube" is the one that was called so, and "the cube" the only one that there has been.
        let is_plain =
            |id: &&ThingId| self.form.thing(**id).noun == head.name && self.form.thing(**id).filters.is_empty();
        match (fitting.iter().find(is_plain), &fitting[..]) {
            (Some(plain), _) => Ok(Some(*plain)),
            (None, [only]) => Ok(Some(*only)),
            (None, [_, _, ..]) if !amount.is_plural() => Err(self.which(&format!("the {}", head.name), &fitting)),
            _ => Ok(None),
        }
    }

    /// The things of these classes that have been named, which "the other" is not.
    pub fn like_ones_before(&self, classes: &[String], others: &[ThingId]) -> Vec<ThingId> {
        let mut named = self.acted_on();
        named.extend(others.iter().filter(|other| !named.contains(other)).collect::<Vec<_>>());
        named.retain(|it| self.form.thing(*it).classes.iter().any(|class| classes.contains(class)));
        named
    }

    /// Each thing and target of the actions so far, the latest first.
    fn acted_on(&self) -> Vec<ThingId> {
        let mut things = vec![];
        let focus = &self.form.focus;
        let named = focus.actions.iter().rev().flat_map(|action| [Some(action.thing), action.target]).flatten();
        for thing in focus.things.iter().chain(&focus.places).copied().chain(named) {
            let members = match self.form.thing(thing).filters.first() {
                Some(Filter::Among(members)) => members.clone(),
                _ => vec![thing],
            };
            things.extend(members.into_iter().filter(|member| !things.contains(member)).collect::<Vec<_>>());
        }
        things
    }

    fn may_be_acted_on(&self, place: ThingId, verb: &str) -> bool {
        let verb = &self.verbs()[verb];
        let Some(pack) = self.pack else {
            // With no pack to say what can be carried, a thing that is put somewhere is the one that was put before.
            return verb.target.is_none() && verb.before.is_none() && !self.is_the_bench_itself(place);
        };
        let is_carried = verb.before == Some(Hand::Full) || verb.after.is_some();
        !is_carried
            || self.form.thing(place).classes.iter().any(|class| pack.classes().role(class) != Some(Role::Fixture))
    }

    fn is_the_bench_itself(&self, thing: ThingId) -> bool {
        self.form.thing(thing).noun.rsplit(' ').next().is_some_and(|head| is_in(BENCHES, head))
    }

    /// "Scissors" or "cookies" may name one thing.
    fn is_a_pair(&self, thing: ThingId) -> bool {
        let noun = &self.form.thing(thing).noun;
        noun.ends_with('s') && (self.pack.is_some() || noun.rsplit(' ').next().is_some_and(|head| is_in(PAIRS, head)))
    }

    fn unclear(&self, pronoun: &Noun, candidates: &[ThingId]) -> Misreading {
        let said = if pronoun.span.is_empty() { "there".into() } else { self.tokens.text(&pronoun.span) };
        self.which(&said, candidates)
    }

    fn which(&self, said: &str, candidates: &[ThingId]) -> Misreading {
        let names: Vec<&str> = candidates.iter().map(|it| self.form.thing(*it).words.as_str()).collect();
        Misreading::Ambiguous(match names[..] {
            [] | [_] => format!("what is \"{said}\"? Name it"),
            _ => format!("is \"{said}\" {}? Name it", names.join(", or ")),
        })
    }
}
