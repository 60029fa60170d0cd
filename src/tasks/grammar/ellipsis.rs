//! A clause that leaves out its verb, its thing or its place, and takes them from the one before.

use super::{
    clause::phrases_of,
    misreading::Misreading,
    reader::{Read, Reader},
    syntax::{Clause, Complement, Determiner, Noun},
};
use crate::{form::Action, spec::Hand};

impl Reader<'_> {
    /// With what it leaves out taken from the clause before: "then in the tray", or "and the green one in the box".
    pub fn completed(&self, clause: &Clause, follows_then: bool) -> Read<Clause> {
        let mut whole = clause.clone();
        if whole.verbs.is_empty() {
            let last = self.last_clause.as_ref().ok_or_else(|| {
                Misreading::Ambiguous(format!(
                    "what is to be done with \"{}\"? Begin with a verb",
                    self.tokens.text(&clause.span)
                ))
            })?;
            self.check_ellipsis(clause)?;
            whole.verbs.clone_from(&last.verbs);
            let is_a_place = |it: &Complement| {
                matches!(
                    it,
                    Complement::Phrase(_) | Complement::Former(_) | Complement::There | Complement::Particle(_)
                )
            };
            let had_a_target =
                self.form.focus.actions.last().is_some_and(|it| self.verbs()[&it.verb].after == Some(Hand::Empty));
            if whole.complements.iter().any(|it| matches!(it, Complement::Particle(_))) {
                whole.verbs = last.verbs.iter().filter_map(|verb| verb.split(' ').next()).map(Into::into).collect();
            }
            if had_a_target && !whole.complements.iter().any(is_a_place) {
                let is_likewise = whole.complements.iter().any(|it| matches!(it, Complement::Filler));
                if !follows_then && !is_likewise {
                    let said = self.tokens.text(&clause.span);
                    return Err(Misreading::Ambiguous(format!(
                        "is \"{said}\" to be moved too, or is it a second place?"
                    )));
                }
                let places =
                    last.complements.iter().filter(|it| matches!(it, Complement::Phrase(_) | Complement::Former(_)));
                whole.complements.extend(places.cloned());
            }
        }
        if whole.things.is_empty() {
            let focus = &self.form.focus.things;
            let is_several = focus.len() > 1 || focus.iter().any(|it| self.form.thing(*it).amount.is_plural());
            if focus.is_empty() || whole.complements.is_empty() && !self.form.focus.is_held {
                return Err(Misreading::Unfinished(self.tokens.text(&clause.span)));
            }
            let determiner = if is_several { Determiner::Them } else { Determiner::It };
            whole.things.push(Noun {
                span: clause.span.start..clause.span.start,
                determiner,
                words: vec![],
                relative: None,
            });
        }
        Ok(whole)
    }

    /// Refuses a clause with no verb that may take more from the ones before it than their last verb and place.
    fn check_ellipsis(&self, clause: &Clause) -> Read<()> {
        let actions = &self.form.focus.actions;
        let has = |word: &str| self.tokens.words()[clause.span.clone()].contains(&word);
        let Some(last) = actions.last() else { return Ok(()) };
        let is_no_pick = |it: &&Action| self.verbs()[&it.verb].after != Some(Hand::Full);
        let has_had_several = actions.iter().filter(is_no_pick).filter(|it| it.thing == last.thing).count() > 1;
        let ends_in_a_side = phrases_of(&clause.complements).last().is_some_and(|it| it.noun.is_none());
        let question = if has("respectively") {
            "which goes where? Give each thing its own place"
        } else if has("do") && has_had_several {
            "which of the steps? Say them again"
        } else if ends_in_a_side && last.target.is_some() && phrases_of(&clause.complements).len() == 1 && !has("on") {
            "of what? Name it"
        } else {
            return Ok(());
        };
        Err(Misreading::Ambiguous(format!("\"{}\": {question}", self.tokens.text(&clause.span))))
    }
}
