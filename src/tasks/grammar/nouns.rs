//! From a noun to a thing of the form: its classes, how many, and the filters that its description gives.

use super::{
    misreading::Misreading,
    reader::{Described, Read, Reader},
    selectors::Selectors,
    syntax::{Determiner, Noun, Phrase, Relative, State},
};
use crate::{
    form::{Action, Amount, Filter, Thing, ThingId},
    lexicon::{
        tokens::words_of,
        words::{self, Relation, is_in},
    },
    spec::{Hand, Verb},
    verbs::{CLOSE, LIFT_COVER, MOVE, OPEN, PICK_UP, PUT_AT, PUT_IN, PUT_ON},
};

/// Descriptions within descriptions, as in "the cup next to the cube on the plate".
const MAX_DEPTH: usize = 4;

/// What a noun's own words say.
pub struct Head {
    pub classes: Vec<String>,
    pub is_plural: bool,
    /// The words before its name, which single it out.
    pub selectors: Vec<String>,
    pub name: String,
}

impl Reader<'_> {
    /// `others` are the clause's other things, which this one is not. `next` is the noun after it in a list.
    pub fn thing(
        &mut self,
        described: Described,
        others: &[ThingId],
        next: Option<&Noun>,
        depth: usize,
    ) -> Read<ThingId> {
        let noun = described.noun;
        if noun.determiner.is_a_pronoun() {
            return self.place_meant(noun, others);
        }
        if depth > MAX_DEPTH {
            return Err(Misreading::TooDeep { words: self.tokens.text(&described.span()), limit: MAX_DEPTH });
        }
        let head = self.head(noun, others, next)?;
        let amount = match noun.determiner {
            Determiner::Count(count) => Amount::Count(count),
            Determiner::Indefinite | Determiner::Another => Amount::Any,
            Determiner::All => Amount::All,
            _ if head.is_plural => Amount::All,
            _ => Amount::The,
        };
        let mut selectors = Selectors::read(&head.selectors).map_err(|word| self.misread_word(word, &noun.span))?;
        selectors.is_other |= noun.determiner == Determiner::Another;
        let is_described = noun.relative.is_some() || !described.phrases.is_empty() || selectors.single_out();
        if !is_described
            && matches!(noun.determiner, Determiner::Bare | Determiner::Definite)
            && let Some(earlier) = self.mentioned_before(&head, amount, others)?
        {
            return Ok(earlier);
        }
        let filters = match self.pack {
            Some(_) => self.filters(described, &head, selectors, others, depth)?,
            None => vec![],
        };
        let words = self.words_for(described, &head, amount);
        Ok(self.form.add(Thing { words, noun: head.name, classes: head.classes, amount, filters }))
    }

    /// As the user has them, with an article that fits "each of" and "the first of" for a plural.
    fn words_for(&self, described: Described, head: &Head, amount: Amount) -> String {
        let noun = described.noun;
        let said = self.tokens.text(&described.span());
        let said = if self.pack.is_some() { said.to_lowercase() } else { said };
        let rest = self.tokens.text(&(noun.span.end..described.span().end));
        let is_elliptic =
            self.pack.is_some() && head.selectors.len() + head.name.split(' ').count() != noun.words.len();
        let is_one = self.pack.is_some() && noun.words.last().is_some_and(|it| is_in("one ones", it));
        let is_plain = noun.relative.is_none() && (is_elliptic || is_one);
        let name = if head.is_plural { format!("{}s", head.name) } else { head.name.clone() };
        let whole = head.selectors.iter().chain([&name, &rest]).map(String::as_str).collect::<Vec<_>>().join(" ");
        match (noun.determiner, amount) {
            (Determiner::Definite | Determiner::Bare, _) if is_plain => format!("the {}", whole.trim_end()),
            (Determiner::Another, _) if is_plain => format!("another {}", whole.trim_end()),
            (Determiner::Definite, _) if said.get(..3).is_some_and(|it| it.eq_ignore_ascii_case("the")) => {
                format!("the{}", &said[3..])
            }
            (Determiner::Bare, _) => format!("the {said}"),
            (Determiner::All, _) if head.is_plural => {
                let quantifiers =
                    said.split(' ').take_while(|word| is_in("all each every one of the", &word.to_lowercase()));
                format!("the {}", said.split(' ').skip(quantifiers.count()).collect::<Vec<_>>().join(" "))
            }
            _ => said,
        }
    }

    fn head(&self, noun: &Noun, others: &[ThingId], next: Option<&Noun>) -> Read<Head> {
        let words = &noun.words;
        let last = words.last().map_or("", String::as_str);
        let Some(pack) = self.pack else {
            let selectors = words.iter().take_while(|word| is_in("other same", word)).cloned().collect();
            return Ok(Head { classes: vec![], is_plural: words::is_plural(last), selectors, name: words.join(" ") });
        };
        // In "the top and the bottom drawer", "top" is no noun, though the pack may have a "cabinet top".
        let shared = next.and_then(|next| next.words.last()).map(|it| [words, std::slice::from_ref(it)].concat());
        let whole = shared.filter(|shared| self.lexicon.names.iter().any(|name| name.words == *shared));
        if let Some(head) = self.named(whole.as_ref().unwrap_or(words)) {
            return Ok(head);
        }
        // "The red and green cubes", "the green one" and "the leftmost" take their noun from elsewhere.
        let is_one = is_in("one ones", last);
        let adjectives = &words[..words.len() - usize::from(is_one)];
        let mut nouns: Vec<String> = next.and_then(|next| next.words.last()).cloned().into_iter().collect();
        let in_focus = self.list.iter().chain(&self.form.focus.things).chain(&self.form.focus.places).chain(others);
        let kinds = in_focus
            .filter_map(|it| self.form.thing(*it).classes.first())
            .flat_map(|class| [pack.spec().classes[class].group.as_ref(), Some(class)]);
        nouns.extend(kinds.flatten().filter_map(|kind| words_of(kind).pop()));
        nouns.extend(
            self.lexicon.names.iter().filter(|_| !adjectives.is_empty()).filter_map(|name| name.words.last().cloned()),
        );
        let is_elliptic = is_one || next.is_some() || noun.determiner == Determiner::Definite;
        let completed = |noun: &String| self.named(&[adjectives, std::slice::from_ref(noun)].concat());
        let is_understood = |head: &Head| Selectors::read(&head.selectors).is_ok();
        let is_from_the_focus = |head: &Head| {
            head.selectors.len() < adjectives.len()
                || !self.form.focus.things.is_empty()
                || !others.is_empty()
                || next.is_some()
        };
        match nouns.iter().filter(|_| is_elliptic).filter_map(completed).filter(is_understood).find(is_from_the_focus) {
            Some(head) => Ok(Head { is_plural: head.is_plural || last == "ones", ..head }),
            None if is_one && Selectors::read(adjectives).is_ok() => self.any_movable(adjectives, last == "ones"),
            None => Err(self.unknown_noun(noun)),
        }
    }

    fn any_movable(&self, selectors: &[String], is_plural: bool) -> Read<Head> {
        let head = self
            .named(&["thing".into()])
            .ok_or_else(|| Misreading::Impossible("the pack has nothing to pick up".into()))?;
        Ok(Head { selectors: selectors.to_vec(), is_plural, ..head })
    }

    /// The longest end of `words` that is a name or, failing that, has the last word of some names and others of theirs.
    fn named(&self, words: &[String]) -> Option<Head> {
        let (last, _) = words.split_last()?;
        let heads = || [(last.clone(), false)].into_iter().chain(words::singulars(last).map(|it| (it, true)));
        let at = |start: usize| {
            let adjectives = &words[start..words.len() - 1];
            heads().find_map(|(head, is_plural)| {
                let classes = self.classes_called(adjectives, &head);
                let name = [adjectives, &[head]].concat().join(" ");
                (!classes.is_empty()).then(|| Head { classes, is_plural, selectors: words[..start].to_vec(), name })
            })
        };
        (0..words.len()).find_map(at)
    }

    fn classes_called(&self, adjectives: &[String], head: &String) -> Vec<String> {
        let names = &self.lexicon.names;
        if let Some(exact) = names.iter().find(|name| name.words.split_last() == Some((head, adjectives))) {
            return exact.classes.clone();
        }
        let Some(pack) = self.pack else { return vec![] };
        let fits = |class: &&String| {
            let own = || names.iter().filter(|name| name.classes.contains(class));
            let phrase = words_of(pack.spec().classes[*class].phrase.as_deref().unwrap_or_default());
            let describes = |word: &String| {
                own().any(|name| name.words[..name.words.len() - 1].contains(word))
                    || is_in(words::COLOURS, word) && phrase.contains(word)
            };
            own().any(|name| name.words.last() == Some(head)) && adjectives.iter().all(describes)
        };
        pack.spec().classes.keys().filter(fits).cloned().collect()
    }

    pub fn unknown_noun(&self, noun: &Noun) -> Misreading {
        // A known name with a stray word after it is no unknown noun.
        if let Some(known) = (1..noun.words.len()).rev().find(|length| self.named(&noun.words[..*length]).is_some()) {
            return self.misread_word(&noun.words[known], &noun.span);
        }
        let classes = self.pack.into_iter().flat_map(|pack| &pack.spec().classes);
        let known: Vec<&str> = classes.filter(|(_, class)| class.role.is_tracked()).map(|(name, _)| &**name).collect();
        Misreading::Noun { noun: noun.words.join(" "), known: known.join(", ") }
    }

    fn filters(
        &mut self,
        described: Described,
        head: &Head,
        mut selectors: Selectors,
        others: &[ThingId],
        depth: usize,
    ) -> Read<Vec<Filter>> {
        let span = described.span();
        let mut filters = selectors.states.clone();
        if selectors.is_other {
            filters.extend(self.like_ones_before(&head.classes, others).into_iter().map(Filter::Not));
            if filters.is_empty() && described.noun.determiner != Determiner::Another {
                return Err(Misreading::Ambiguous(format!("\"{}\": other than which?", self.tokens.text(&span))));
            }
        }
        match described.noun.relative.as_deref() {
            Some(Relative::Hiding(hidden)) => {
                filters.push(Filter::Hiding(self.thing(
                    Described { noun: hidden, phrases: &[] },
                    others,
                    None,
                    depth + 1,
                )?));
            }
            Some(Relative::Is(state)) => filters.extend(self.state(state, depth)?),
            Some(Relative::Past { verb, is_target, turn }) => {
                let verbs = self.verbs_said(verb, *is_target).ok_or_else(|| self.misread_word(verb, &span))?;
                filters.push(Filter::Past { verbs, is_target: *is_target, turn: turn.or(selectors.take_turn()) });
            }
            None => {}
        }
        for (at, phrase) in described.phrases.iter().enumerate() {
            let Some(noun) = &phrase.noun else {
                selectors.count_from(words::end(&phrase.link).flatten());
                continue;
            };
            // Each later phrase describes the noun before it.
            let landmark = Described { noun, phrases: &described.phrases[at + 1..] };
            filters.extend(self.relation(phrase, landmark, depth)?);
            if !self.is_the_bench(noun) {
                break;
            }
        }
        let from_where =
            || format!("\"{}\": counted from where? Add \"from the left\", for one", self.tokens.text(&span));
        filters.extend(selectors.rank().map_err(|()| Misreading::Ambiguous(from_where()))?);
        Ok(filters)
    }

    pub fn state(&mut self, state: &State, depth: usize) -> Read<Option<Filter>> {
        match state {
            State::Present | State::There => Ok(None),
            State::Off(noun) => {
                let support = self.thing(Described { noun, phrases: &[] }, &[], None, depth + 1)?;
                Ok(Some(Filter::Off(self.inside_of(support)?)))
            }
            State::Adjective(word) => {
                Ok(Selectors::read(std::slice::from_ref(word)).ok().and_then(|it| it.states.into_iter().next()))
            }
            State::Placed(link, noun) => {
                let phrase = Phrase { span: noun.span.clone(), link: link.clone(), noun: None };
                self.relation(&phrase, Described { noun, phrases: &[] }, depth)
            }
        }
    }

    /// None for "on the table", where everything is.
    fn relation(&mut self, phrase: &Phrase, landmark: Described, depth: usize) -> Read<Option<Filter>> {
        let filter = match words::relation(&phrase.link) {
            Some(Relation::On | Relation::From) if self.is_the_bench(landmark.noun) => return Ok(None),
            Some(Relation::On | Relation::From) => {
                let support = self.thing(landmark, &[], None, depth + 1)?;
                return Ok(Some(Filter::On(self.inside_of(support)?)));
            }
            Some(Relation::Nearest) => Filter::Nearest,
            Some(Relation::Farthest) => Filter::Farthest,
            Some(Relation::Under) => Filter::Under,
            Some(Relation::Toward(side)) => {
                return Ok(Some(Filter::Toward(side, self.thing(landmark, &[], None, depth + 1)?)));
            }
            Some(Relation::Other | Relation::Direction) | None => {
                return Err(self.misread_word(&phrase.link, &phrase.span));
            }
        };
        Ok(Some(filter(self.thing(landmark, &[], None, depth + 1)?)))
    }

    /// What bears the things that are on or in this one. For a drawer that is its inside, which shows only while it is open.
    pub fn inside_of(&mut self, support: ThingId) -> Read<ThingId> {
        let thing = self.form.thing(support).clone();
        let Some(pack) = self.pack.filter(|pack| thing.classes.iter().any(|it| pack.spec().classes[it].shuts())) else {
            return Ok(support);
        };
        let is_its_stroke =
            |it: &&Action| [OPEN, CLOSE].contains(&&*it.verb) && self.form.thing(it.thing).classes == thing.classes;
        if self.form.focus.actions.iter().rfind(is_its_stroke).is_none_or(|last| last.verb == CLOSE) {
            return Err(Misreading::Impossible(format!(
                "what is in {0} cannot be seen; say \"open {0}\" first",
                thing.words
            )));
        }
        let inside = |class: &String| pack.spec().classes[class].inside.clone().unwrap_or(class.clone());
        let mut classes: Vec<String> = thing.classes.iter().map(inside).collect();
        classes.dedup();
        Ok(self.form.add(Thing { classes, filters: vec![], ..thing }))
    }

    /// The verbs that a participle such as "picked up" may stand for.
    pub fn verbs_said(&self, said: &str, has_a_target: bool) -> Option<Vec<String>> {
        let is_said = |verb: &Verb| {
            verb.wordings.iter().any(|it| {
                it.verbs.iter().any(|known| known == said)
                    && it.nouns.is_empty()
                    && (it.links.is_empty() || verb.before == Some(Hand::Full))
            })
        };
        let verbs: Vec<String> =
            self.verbs().iter().filter(|(_, verb)| is_said(verb)).map(|(name, _)| name.clone()).collect();
        let own = |names: &[&str]| Some(names.iter().map(|name| (*name).into()).collect());
        match &verbs[..] {
            [] => None,
            _ if has_a_target => own(&[PUT_ON, PUT_IN]),
            _ if verbs.iter().any(|verb| verb == PICK_UP) => own(&[PICK_UP, LIFT_COVER]),
            _ if verbs.iter().any(|verb| verb == MOVE) => own(&[MOVE, PUT_ON, PUT_IN, PUT_AT]),
            _ => Some(verbs),
        }
    }
}
