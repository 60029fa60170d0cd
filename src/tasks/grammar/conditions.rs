//! "If", "unless" and "until".

use super::{
    reader::{Described, Read, Reader},
    syntax::{Determiner, Guard, GuardKind, State, Test},
};
use crate::{
    form::{Amount, Condition, Filter, Thing, ThingId},
    verbs::PICK_UP,
};

impl Reader<'_> {
    /// The condition's subject is what a later "it" means, and its place what a later "there" does. `follows` says
    /// whether its commands have come before it.
    pub fn condition(&mut self, Guard { span, kind, test, .. }: &Guard, follows: bool) -> Read<Condition> {
        let place = match self.form.focus.places[..] {
            [only] => Some(only),
            _ => None,
        };
        let mut subject = self.subject(test, place)?;
        self.form.focus.things = vec![subject];
        // "Put it on the plate, unless it is there".
        let there = place.filter(|_| follows && matches!(test.state, State::There));
        let filter = match (self.pack, there) {
            (None, _) => None,
            (Some(_), Some(place)) => Some(Filter::On(self.inside_of(place)?)),
            (Some(_), None) => self.state(&test.state, 0)?,
        };
        self.form.focus.places = match filter {
            Some(Filter::On(support)) => vec![support],
            _ => vec![],
        };
        // The read-back shows what each pronoun was taken for.
        let mut words = self.tokens.text(span);
        if test.subject.determiner.is_a_pronoun() {
            let (before, after) = (span.start..test.subject.span.start, test.subject.span.end..span.end);
            let verb = if self.tokens.words()[test.subject.span.start] == "it's" { " is" } else { "" };
            let subject = &self.form.thing(subject).words;
            words = format!("{} {subject}{verb} {}", self.tokens.text(&before), self.tokens.text(&after));
        }
        if let Some(place) = there {
            words += &format!(", on {}", self.form.thing(place).words);
        }
        // "Until the plate is empty" and "if there is a cube" ask anew each time, whichever objects steps have had.
        if filter.is_none() || self.form.thing(subject).amount != Amount::The {
            subject = self.form.add(Thing::clone(self.form.thing(subject)));
        }
        let is_negated = test.is_negated != (*kind == GuardKind::Unless);
        Ok(Condition { words, subject, filters: filter.into_iter().collect(), is_negated })
    }

    /// `place` is the last clause's, which is what may be "empty" or "full".
    fn subject(&mut self, Test { subject, state, .. }: &Test, place: Option<ThingId>) -> Read<ThingId> {
        let is_of_a_container = matches!(state, State::Adjective(word) if word == "empty" || word == "full");
        match (subject.determiner, place) {
            (Determiner::It, Some(place)) if is_of_a_container => Ok(place),
            (Determiner::It | Determiner::Them, _) => Ok(self.things_meant(subject, PICK_UP)?[0]),
            _ => self.thing(Described { noun: subject, phrases: &[] }, &[], None, 0),
        }
    }
}
