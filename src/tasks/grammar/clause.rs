//! Which of the library's verbs a clause has, and which of its phrases gives the target. The others describe a noun.

use super::{
    misreading::Misreading,
    reader::{Read, Reader},
    syntax::{Clause, Complement, Noun, Phrase},
};
use crate::{
    lexicon::words::{self, BENCHES, CONTENTS, NOT_CARRIED, REGIONS, Relation, VESSELS, is_in},
    spec::{Hand, TargetKind, Verb, Wording},
    verbs::{MOVE, POUR, PUT_AT, PUT_BACK, is_like},
};

/// One way to read a clause.
pub struct Sense<'v> {
    pub verb: &'v str,
    pub wording: &'v Wording,
    /// The index of the phrase that gives its target, or ends it.
    pub phrase: Option<usize>,
}

pub fn phrases_of(complements: &[Complement]) -> Vec<Phrase> {
    let phrase = |complement: &Complement| match complement {
        Complement::Phrase(phrase) => Some(phrase.clone()),
        _ => None,
    };
    complements.iter().filter_map(phrase).collect()
}

/// The verb with each particle of the clause, as in "pick up" for "pick it up".
pub fn whole_verb(verb: &str, complements: &[Complement]) -> String {
    let particles = complements.iter().filter_map(|complement| match complement {
        Complement::Particle(particle) => Some(particle.as_str()),
        _ => None,
    });
    let mut words: Vec<&str> = verb.split(' ').chain(particles).collect();
    // "Put it back down" says no more than "put it back".
    if words.ends_with(&["back", "down"]) {
        words.pop();
    }
    words.join(" ")
}

impl<'a> Reader<'a> {
    /// `None` if no verb of the library fits, so that the clause must go to the policy as it is.
    pub fn sense(&self, verb: &str, clause: &Clause, phrases: &[Phrase]) -> Read<Option<Sense<'a>>> {
        let head = clause.things.last().and_then(|noun| noun.words.last());
        let wordings =
            self.verbs().iter().flat_map(|(name, it)| it.wordings.iter().map(move |wording| (name, it, wording)));
        let wordings: Vec<(&String, &Verb, &Wording)> = wordings
            .filter(|(.., wording)| wording.verbs.iter().any(|known| known == verb))
            .filter(|(.., wording)| wording.nouns.is_empty() || head.is_some_and(|head| wording.nouns.contains(head)))
            .collect();
        let sense = |(verb, _, wording): &(&'a String, &Verb, &'a Wording), phrase| Sense { verb, wording, phrase };

        if clause
            .complements
            .iter()
            .any(|it| matches!(it, Complement::Former(_) | Complement::WherePut(_) | Complement::There))
        {
            return Ok(wordings
                .iter()
                .find(|(name, ..)| *name == PUT_AT || *name == PUT_BACK)
                .map(|it| sense(it, None)));
        }
        // With no step before it to undo, "move the chair back" may just as well say which way.
        if verb == "move back" && phrases.is_empty() && self.pack.is_none() && self.form.focus.actions.is_empty() {
            return Ok(None);
        }
        let linked = |(at, phrase): (usize, &Phrase)| {
            let is_the_bench = self.pack.is_some() && phrase.noun.as_ref().is_some_and(|noun| self.is_the_bench(noun));
            let fits = |(_, verb, wording): &&(&String, &Verb, &Wording)| {
                let takes_a_noun = verb.target == Some(TargetKind::Thing) || wording.on_bench;
                wording.links.contains(&phrase.link)
                    && takes_a_noun == phrase.noun.is_some()
                    && wording.on_bench == is_the_bench
            };
            // The narrower wording first, so that "push the button" presses it.
            wordings
                .iter()
                .filter(fits)
                .max_by_key(|(.., wording)| !wording.nouns.is_empty())
                .map(|it| sense(it, Some(at)))
        };
        let senses: Vec<Sense> = phrases.iter().enumerate().filter_map(linked).collect();
        let chosen = match self.target_among(senses, clause, phrases)? {
            Some(chosen) => Some(chosen),
            None => {
                let bare = wordings.iter().filter(|(.., wording)| wording.links.is_empty());
                // "Move the cup on the shelf" says where it is to go just as well as which cup is meant.
                let is_clear =
                    |(name, ..): &&(&String, _, _)| *name != MOVE || phrases.iter().all(|it| it.link == "of");
                bare.filter(is_clear).max_by_key(|(.., wording)| !wording.nouns.is_empty()).map(|it| sense(it, None))
            }
        };
        Ok(chosen.filter(|sense| {
            self.is_verifiable(sense, clause, phrases) && self.suits_its_things(sense, clause, phrases)
        }))
    }

    /// A pack's roles say what can be picked up. With no pack, the nouns must.
    fn suits_its_things(&self, sense: &Sense, clause: &Clause, phrases: &[Phrase]) -> bool {
        let verb = &self.verbs()[sense.verb];
        if self.pack.is_some() || ![verb.before, verb.after].contains(&Some(Hand::Full)) {
            return true;
        }
        let mut heads = clause.things.iter().filter_map(|noun| noun.words.last());
        let described_by = phrases.first().filter(|_| sense.phrase != Some(0));
        if is_like(self.verbs(), sense.verb, POUR) {
            return described_by.is_some() || heads.all(|head| is_in(VESSELS, head) || is_in(CONTENTS, head));
        }
        let is_a_measure = |head: &str| is_in("scoop scoops", head) && described_by.is_some_and(|it| it.link == "of");
        !heads.any(|head| is_in(NOT_CARRIED, head) || is_a_measure(head))
    }

    pub fn is_the_bench(&self, noun: &Noun) -> bool {
        let name = noun.words.join(" ");
        let head = name.strip_suffix(" top").unwrap_or(&name);
        let head = if self.pack.is_some() { head } else { head.rsplit(' ').next().unwrap_or(head) };
        is_in(BENCHES, head) && !self.lexicon.nouns.has(&name)
    }

    /// Of the phrases that could give the target, the one that does.
    fn target_among(&self, mut senses: Vec<Sense<'a>>, clause: &Clause, phrases: &[Phrase]) -> Read<Option<Sense<'a>>> {
        let phrase = |sense: &Sense| &phrases[sense.phrase.unwrap_or_default()];
        let relation = |sense: &Sense| words::relation(&phrase(sense).link);
        prefer(&mut senses, |sense| relation(sense) != Some(Relation::From));
        // Nothing describes a pronoun, so its first phrase is the target.
        if clause.things.iter().all(|noun| noun.determiner.is_a_pronoun()) {
            return Ok(senses.into_iter().next());
        }
        prefer(&mut senses, |sense| relation(sense) == Some(Relation::Direction));
        if senses.iter().all(|sense| matches!(relation(sense), Some(Relation::From | Relation::Direction))) {
            return Ok(senses.into_iter().next());
        }
        let last = phrases.len() - 1;
        let is_a_motion = clause.verbs.iter().all(|verb| !is_in("put place", verb));
        prefer(&mut senses, |sense| {
            is_a_motion && sense.phrase == Some(last) && phrase(sense).link.starts_with("to the")
        });
        prefer(&mut senses, |sense| phrase(sense).noun.is_some());
        // Everything is on the table, so that only says which thing is meant, unless it comes last.
        let is_on_the_bench = |sense: &Sense| phrase(sense).noun.as_ref().is_some_and(|noun| self.is_the_bench(noun));
        prefer(&mut senses, |sense| !is_on_the_bench(sense) || sense.phrase == Some(last));
        let is_in_a_container = |sense: &Sense| is_in("in inside", &phrase(sense).link);
        let describes = |sense: &Sense| matches!(relation(sense), Some(Relation::Nearest | Relation::Toward(_)));
        match &senses[..] {
            [first, others @ ..] if is_in_a_container(first) && others.iter().all(describes) => senses.truncate(1),
            [first, second, ..] => {
                let [first, second] = [first, second].map(|sense| self.tokens.text(&phrase(sense).span));
                return Err(Misreading::Ambiguous(format!(
                    "does it go \"{first}\", or \"{second}\"? Say where it is with \"from\" or \"that is\""
                )));
            }
            _ => {}
        }
        Ok(senses.pop())
    }

    /// Whether the other phrases only describe, and the target is something that can be seen.
    fn is_verifiable(&self, sense: &Sense, clause: &Clause, phrases: &[Phrase]) -> bool {
        let is_a_region = |noun: &Noun| {
            !(0..noun.words.len()).any(|start| self.lexicon.nouns.has(&noun.words[start..].join(" ")))
                && !self.is_the_bench(noun)
                && noun.words.last().is_some_and(|head| is_in(REGIONS, head))
        };
        let describes = |(at, phrase): (usize, &Phrase)| match &phrase.noun {
            _ if sense.phrase == Some(at) => true,
            // "The door to the cabinet".
            Some(_) if phrase.link == "to" && sense.phrase.is_none() => is_in("open close", sense.verb),
            Some(_) => words::relation(&phrase.link).is_some_and(|relation| relation != Relation::Direction),
            None => words::end(&phrase.link).is_some(),
        };
        let has_a_described_pronoun = clause.things.iter().all(|noun| noun.determiner.is_a_pronoun())
            && phrases
                .iter()
                .take(sense.phrase.unwrap_or(phrases.len()))
                .any(|it| words::relation(&it.link) != Some(Relation::From));
        let target = sense.phrase.and_then(|at| phrases[at].noun.as_ref());
        let is_a_source = sense.phrase.is_some_and(|at| words::relation(&phrases[at].link) == Some(Relation::From));
        let has_words_after_its_ending = sense.phrase.is_some_and(|at| target.is_none() && at + 1 < phrases.len());
        phrases.iter().enumerate().all(describes)
            && !has_a_described_pronoun
            && !has_words_after_its_ending
            && (is_a_source || !target.is_some_and(is_a_region))
    }
}

/// Keeps the preferred ones, if there are any.
fn prefer(senses: &mut Vec<Sense>, is_preferred: impl Fn(&Sense) -> bool) {
    if senses.iter().any(&is_preferred) {
        senses.retain(is_preferred);
    }
}
