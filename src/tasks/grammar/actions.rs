//! Reading one clause: its verb, its things and its target.

use gamma_world::classes::Role;

use super::{
    clause::{Sense, phrases_of, whole_verb},
    deed::{Deed, Order},
    misreading::Misreading,
    reader::{Described, Read, Reader},
    reading::Sequence,
    syntax::{Clause, Complement, Determiner, Noun, Phrase},
};
use crate::{
    form::{Amount, Filter, Node, Thing, ThingId},
    lexicon::words::{self, CONTENTS, LIDS, Relation, is_in},
    spec::{Hand, TargetKind},
    verbs::{CLOSE, COVER, LIFT_COVER, PICK_UP, POUR, is_like},
};

impl Reader<'_> {
    /// `follows_then` says whether "then" stands before it, and not "and".
    pub fn clause(&mut self, said: &Clause, follows_then: bool, sequence: &mut Sequence) -> Read<()> {
        // What it acts on has been named in words that gamma has not read, or is no thing at all: "switch on the lamp".
        let has_no_thing =
            said.things.is_empty() && !said.verbs.is_empty() && !phrases_of(&said.complements).is_empty();
        let is_after_the_policys = matches!(sequence.nodes.last(), Some(Node::Unverified(_)));
        let is_no_put = said.verbs.iter().all(|verb| !is_in("put place", verb));
        if self.form.focus.things.is_empty()
            && (has_no_thing && is_no_put || is_after_the_policys && (has_no_thing || has_a_pronoun(said)))
        {
            return self.unverified(said.span.clone(), sequence);
        }
        let clause = self.completed(said, follows_then)?;
        let phrases = phrases_of(&clause.complements);
        let Some((last, earlier)) = clause.verbs.split_last() else { return Err(self.misread_at(said.span.start)) };
        let verb = whole_verb(last, &clause.complements);
        let earlier =
            earlier.iter().map(|verb| self.sense(verb, &Clause { complements: vec![], ..clause.clone() }, &[]));
        let earlier: Option<Vec<Sense>> = earlier.collect::<Read<_>>()?;
        let (Some(earlier), Some(sense)) = (earlier, self.sense(&verb, &clause, &phrases)?) else {
            return self.not_the_librarys(said, &clause, &verb, sequence);
        };
        if sense.verb == CLOSE && self.holds_a_lid() {
            return self.unverified(said.span.clone(), sequence);
        }
        let mut deed = self.deed(&clause, &sense, &phrases)?;
        deed.verbs.splice(..0, earlier.iter().map(|sense| (sense.verb.into(), None)));
        self.bring_into_focus(&deed, sequence);
        // After "uncover the cube", "it" is the cube, though the hand holds the cover.
        if sense.verb == LIFT_COVER {
            self.form.focus.things = deed.things.iter().filter_map(|it| self.form.thing(*it).hidden()).collect();
            self.form.focus.is_held = false;
        }
        self.last_clause = Some(Clause { verbs: vec![verb], ..clause });
        self.join(deed, sequence)
    }

    /// "Close the pot" is then done with the lid, and the library's `close` is done with an empty hand.
    fn holds_a_lid(&self) -> bool {
        let is_a_lid =
            |it: &ThingId| self.form.thing(*it).noun.rsplit(' ').next().is_some_and(|head| is_in(LIDS, head));
        self.form.focus.is_held && self.form.focus.things.iter().any(is_a_lid)
    }

    fn not_the_librarys(&mut self, said: &Clause, clause: &Clause, verb: &str, sequence: &mut Sequence) -> Read<()> {
        let has_more = clause.complements.iter().any(|it| !matches!(it, Complement::Filler | Complement::Times(_)));
        if said.verbs.is_empty() || !has_more && is_in("put place pour", verb) {
            let said = self.tokens.text(&said.span);
            return Err(Misreading::Ambiguous(format!("\"{said}\": where to? Say it with a verb and a place")));
        }
        // A mistyped noun must not pass for a manner that cannot be verified.
        if self.pack.is_some() {
            for (at, noun) in clause.things.iter().enumerate().filter(|(_, noun)| !noun.determiner.is_a_pronoun()) {
                self.thing(Described { noun, phrases: &[] }, &[], clause.things[at + 1..].last(), 0)?;
            }
        }
        self.unverified(said.span.clone(), sequence)
    }

    fn deed(&mut self, clause: &Clause, sense: &Sense, phrases: &[Phrase]) -> Read<Deed> {
        let (before, after) = phrases.split_at(sense.phrase.unwrap_or(phrases.len()));
        let mut verb = sense.verb.to_owned();
        let named_before = self.form.things.len();
        let mut things = self.things(clause, sense, before)?;
        self.leave_out(clause, &mut things)?;
        let mut target = match after.split_first() {
            Some((Phrase { noun: Some(noun), .. }, phrases)) if !sense.wording.on_bench => {
                Some(self.thing(Described { noun, phrases }, &things, None, 0)?)
            }
            Some((_, [extra, ..])) => return Err(self.misread_word(&extra.link, &extra.span)),
            _ => None,
        };
        let is_a_take = self.verbs()[sense.verb].after == Some(Hand::Full);
        let mut source = None;
        if let Some((from, phrase)) = target.zip(after.first()).filter(|_| is_a_take && !has_a_pronoun(clause)) {
            source = Some(self.tokens.text(&(phrase.span.start..phrases[phrases.len() - 1].span.end)));
            let from = self.inside_of(from)?;
            things.iter_mut().for_each(|thing| *thing = self.found_on(*thing, from, named_before));
        }
        if sense.wording.target_first {
            let covered = things.pop().filter(|_| things.is_empty());
            let said = self.tokens.text(&clause.span);
            let covered =
                covered.ok_or_else(|| Misreading::Ambiguous(format!("\"{said}\": name one thing at a time")))?;
            let focus = &self.form.focus;
            let held = focus.things.last().copied().filter(|held| focus.is_held && *held != covered);
            things = vec![target.or(held).map_or_else(|| self.cover(None), Ok)?];
            target = Some(covered);
        } else if verb == LIFT_COVER {
            things = things.into_iter().map(|hidden| self.cover(Some(hidden))).collect::<Read<_>>()?;
        } else if verb == PICK_UP && things.iter().all(|it| self.form.thing(*it).hidden().is_some()) {
            verb = LIFT_COVER.into();
        } else if self.verbs()[sense.verb].target == Some(TargetKind::Former) {
            (verb, target) = self.former_place(clause, &things)?;
        }
        let mut deed = Deed {
            span: clause.span.clone(),
            things,
            verbs: vec![(verb, target)],
            source,
            times: 1,
            order: Order::Any,
        };
        let said = self.tokens.words();
        if clause.things.windows(2).any(|pair| said[pair[0].span.end..pair[1].span.start].contains(&"then")) {
            deed.order = Order::AsSaid;
        }
        for complement in &clause.complements {
            match complement {
                Complement::Times(times) if deed.times == 1 => deed.times = *times,
                Complement::Times(_) => {
                    return Err(Misreading::Contradiction("it gives two counts for one step".into()));
                }
                Complement::InOrder => deed.order = Order::AsSaid,
                Complement::InReverse if deed.is_of_several(self.form) => deed.order = Order::Reversed,
                Complement::InReverse => {
                    return Err(self.misread_word(self.tokens.words()[clause.span.end - 1], &clause.span));
                }
                _ => {}
            }
        }
        Ok(deed)
    }

    /// What a thing is taken from also says which is meant. `new` is the index of the clause's first thing.
    fn found_on(&mut self, thing: ThingId, source: ThingId, new: usize) -> ThingId {
        let thing = if thing.0 < new { self.form.add(self.form.thing(thing).clone()) } else { thing };
        if self.pack.is_some() {
            self.form.things[thing.0].filters.insert(0, Filter::On(source));
        }
        thing
    }

    /// The phrases describe the last of them or, if they say where it is taken from, all.
    fn things(&mut self, clause: &Clause, sense: &Sense, phrases: &[Phrase]) -> Read<Vec<ThingId>> {
        if is_like(self.verbs(), sense.verb, POUR)
            && let Some(vessel) = self.vessel(clause, phrases)?
        {
            return Ok(vec![vessel]);
        }
        let mut things = vec![];
        for (at, noun) in clause.things.iter().enumerate() {
            let next = clause.things[at + 1..].last();
            if noun.determiner.is_a_pronoun() {
                things.extend(self.things_meant(noun, sense.verb)?);
            } else if is_in(CONTENTS, noun.words.last().map_or("", String::as_str)) && self.pack.is_some() {
                return Err(self.unknown_noun(noun));
            } else {
                let described = Described { noun, phrases: if next.is_none() { phrases } else { &[] } };
                self.list.clone_from(&things);
                let thing = self.thing(described, &things, next, 0)?;
                self.list.clear();
                things.push(thing);
            }
        }
        if let ([first, ..], Some((last, earlier))) = (phrases, things.split_last())
            && words::relation(&first.link) == Some(Relation::From)
            && self.pack.is_some()
        {
            let sources: Vec<Filter> =
                self.form.thing(*last).filters.iter().filter(|it| matches!(it, Filter::On(_))).cloned().collect();
            earlier.iter().for_each(|thing| self.form.things[thing.0].filters.extend(sources.clone()));
        }
        Ok(things)
    }

    /// What is poured from, in "pour the contents of the cup" or "pour the water from the jug".
    fn vessel(&mut self, clause: &Clause, phrases: &[Phrase]) -> Read<Option<ThingId>> {
        let [poured] = &clause.things[..] else { return Ok(None) };
        let is_contents = poured.words.last().is_some_and(|head| is_in(CONTENTS, head));
        let is_a_vessel = |phrase: &Phrase| {
            is_in("in inside on from", &phrase.link) || phrase.link == "out of" || phrase.link == "of" && is_contents
        };
        match phrases.split_first() {
            Some((first @ Phrase { noun: Some(noun), .. }, phrases))
                if is_a_vessel(first) && !self.is_the_bench(noun) =>
            {
                self.thing(Described { noun, phrases }, &[], None, 0).map(Some)
            }
            None if is_contents => {
                Ok(Some(self.things_meant(&Noun { determiner: Determiner::It, ..poured.clone() }, POUR)?[0]))
            }
            _ => Ok(None),
        }
    }

    fn leave_out(&mut self, clause: &Clause, things: &mut [ThingId]) -> Read<()> {
        for complement in &clause.complements {
            let Complement::Except(nouns) = complement else { continue };
            let said = self.tokens.text(&clause.span);
            let [group] = things else { return Err(self.misread_word("except", &clause.span)) };
            let mut all = self.form.thing(*group).clone();
            if !all.amount.is_plural() && all.amount != Amount::Any {
                return Err(Misreading::Contradiction(format!(
                    "\"{said}\" makes an exception, and names only one thing"
                )));
            }
            // "The green one" is then of the group's kind.
            self.form.focus.things = vec![*group];
            for (at, noun) in nouns.iter().enumerate() {
                let left_out = self.thing(Described { noun, phrases: &[] }, &[*group], nouns[at + 1..].last(), 0)?;
                let exception = self.form.thing(left_out);
                all.words += &format!("{} {}", if at == 0 { " except" } else { " and" }, exception.words);
                // A whole class is left out by its name, so that none of it is taken, however many there are.
                if exception.filters.is_empty() && (exception.amount.is_plural() || exception.classes != all.classes) {
                    all.classes.retain(|class| !exception.classes.contains(class));
                } else {
                    all.filters.push(Filter::Except(left_out));
                }
            }
            if self.pack.is_some() && all.classes.is_empty() {
                return Err(Misreading::Contradiction(format!("\"{said}\" leaves out all that it names")));
            }
            *group = self.form.add(all);
        }
        Ok(())
    }

    /// Any cover, or the one that hides a thing.
    fn cover(&mut self, hidden: Option<ThingId>) -> Read<ThingId> {
        let classes = self.pack.into_iter().flat_map(|pack| &pack.spec().classes);
        let classes: Vec<String> =
            classes.filter(|(_, class)| class.role == Role::Cover).map(|(name, _)| name.clone()).collect();
        if self.pack.is_some() && classes.is_empty() {
            return Err(Misreading::Impossible("the pack has no class with the role `cover`".into()));
        }
        let noun = if let [only] = &classes[..] { only.clone() } else { COVER.into() };
        let (words, amount) = match hidden.map(|hidden| self.form.thing(hidden)) {
            Some(hidden) if hidden.amount.is_plural() => (format!("the covers of {}", hidden.words), Amount::All),
            Some(hidden) => (format!("the {noun} that covers {}", hidden.words), Amount::The),
            None => (format!("a {noun}"), Amount::Any),
        };
        Ok(self.form.add(Thing {
            words,
            noun,
            classes,
            amount,
            filters: hidden.map(Filter::Hiding).into_iter().collect(),
        }))
    }
}

fn has_a_pronoun(clause: &Clause) -> bool {
    clause.things.iter().any(|noun| noun.determiner.is_a_pronoun())
}
