//! Places that are told by what was done before: "back", "where the cup was" and "there".

use super::{
    misreading::Misreading,
    reader::{Described, Read, Reader},
    syntax::{Clause, Complement},
};
use crate::{
    form::{Action, ThingId},
    lexicon::words::is_in,
    spec::Hand,
    verbs::{PUT_AT, PUT_BACK, PUT_ON},
};

impl Reader<'_> {
    /// The verb and its target for "back", "where the cup was" and "where the cookies were put".
    pub fn former_place(&mut self, clause: &Clause, things: &[ThingId]) -> Read<(String, Option<ThingId>)> {
        for complement in &clause.complements {
            match complement {
                Complement::Former(Some(noun)) if !noun.determiner.is_a_pronoun() || !self.is_about_itself(clause) => {
                    let other = self.thing(Described { noun, phrases: &[] }, &[], None, 0)?;
                    if !things.contains(&other)
                        && things.iter().all(|it| self.form.thing(*it) != self.form.thing(other))
                    {
                        return Ok((PUT_AT.into(), Some(other)));
                    }
                }
                Complement::WherePut(noun) => {
                    let other = self.thing(Described { noun, phrases: &[] }, things, None, 0)?;
                    let is_a_put =
                        |it: &&Action| it.thing == other && self.verbs()[&it.verb].after == Some(Hand::Empty);
                    let put = self.form.focus.actions.iter().rfind(is_a_put).filter(|it| it.verb != PUT_BACK);
                    let unknown = || {
                        Misreading::Ambiguous(format!("where was {} put? Name the place", self.form.thing(other).words))
                    };
                    return put.map(|it| (it.verb.clone(), it.target)).ok_or_else(unknown);
                }
                Complement::There => return self.there(),
                _ => {}
            }
        }
        Ok((PUT_BACK.into(), None))
    }

    /// The verb and its target for "put it there".
    fn there(&self) -> Read<(String, Option<ThingId>)> {
        let focus = &self.form.focus;
        let [place] = focus.places[..] else { return Err(Misreading::Ambiguous("where is \"there\"? Name it".into())) };
        let is_a_put_there =
            |it: &&Action| it.target == Some(place) && self.verbs()[&it.verb].after == Some(Hand::Empty);
        let verb = focus.actions.last().filter(is_a_put_there).map_or(PUT_ON, |it| &it.verb);
        Ok((verb.into(), Some(place)))
    }

    /// Whether "where it was" is about the clause's own thing, and not the one that was moved before it.
    fn is_about_itself(&self, clause: &Clause) -> bool {
        let says_back = self.tokens.words()[clause.span.clone()].iter().any(|word| is_in("back return", word));
        says_back
            || self.form.focus.things.is_empty()
            || clause.things.iter().all(|noun| noun.determiner.is_a_pronoun())
    }
}
