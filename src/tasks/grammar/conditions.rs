//! "If", "unless" and "until".

use super::{
    reader::{Described, Read, Reader},
    syntax::{Determiner, Guard, GuardKind, State},
};
use crate::{
    form::{Amount, Condition, Filter, Thing},
    verbs::PICK_UP,
};

impl Reader<'_> {
    /// The condition's subject is what a later "it" means.
    pub fn condition(&mut self, Guard { span, kind, test, .. }: &Guard) -> Read<Condition> {
        let mut subject = match test.subject.determiner {
            Determiner::It | Determiner::Them => self.things_meant(&test.subject, PICK_UP)?[0],
            _ => self.thing(Described { noun: &test.subject, phrases: &[] }, &[], None, 0)?,
        };
        self.form.focus.things = vec![subject];
        self.form.focus.places.clear();
        let filters: Vec<Filter> = match self.pack {
            Some(_) => self.state(&test.state, 0)?.into_iter().collect(),
            None => vec![],
        };
        // "Until the plate is empty" and "if there is a cube" ask anew each time, whichever objects steps have had.
        if matches!(test.state, State::There) || self.form.thing(subject).amount != Amount::The {
            subject = self.form.add(Thing::clone(self.form.thing(subject)));
        }
        let is_negated = test.is_negated != (*kind == GuardKind::Unless);
        Ok(Condition { words: self.tokens.text(span), subject, filters, is_negated })
    }
}
