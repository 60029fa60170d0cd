//! The words that the grammar knows. Here are the open classes: a pack's nouns and verbs, or with no pack the library's
//! verbs.

pub mod tokens;
pub mod words;

use std::{collections::BTreeSet, sync::LazyLock};

use gamma_world::classes::Role;
use indexmap::IndexMap;

use self::tokens::words_of;
use crate::{
    spec::{PackSpec, Verb},
    verbs::LIBRARY,
};

const REFERRING_WORDS: &str = "it its them their one ones";

pub static WITH_NO_PACK: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::of_verbs(&LIBRARY.verbs));

/// Phrases of one or more words.
#[derive(Debug, Default)]
pub struct Phrases(BTreeSet<Vec<String>>);

impl Phrases {
    fn add<'a>(&mut self, phrases: impl IntoIterator<Item = &'a str>) {
        self.0.extend(phrases.into_iter().map(words_of).filter(|words| !words.is_empty()));
    }

    /// The lengths of those that `words` begin with, longest first.
    pub fn at(&self, words: &[&str]) -> Vec<usize> {
        let Some(first) = words.first() else { return vec![] };
        let alike = self.0.range(vec![first.to_string()]..).take_while(|phrase| phrase[0] == *first);
        let begins = |phrase: &&Vec<String>| words.get(..phrase.len()).is_some_and(|start| start == *phrase);
        alike.filter(begins).map(Vec::len).collect::<Vec<_>>().into_iter().rev().collect()
    }

    pub fn has(&self, phrase: &str) -> bool {
        self.0.contains(&words_of(phrase))
    }
}

/// What a class, a group or a set is called.
#[derive(Debug)]
pub struct Name {
    pub words: Vec<String>,
    pub classes: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Lexicon {
    pub verbs: Phrases,
    /// Those that a noun follows.
    pub links: Phrases,
    /// Those that none does, such as "to the left".
    pub endings: Phrases,
    /// The pack's names, also in the plural, so that one may have any word in it.
    pub nouns: Phrases,
    /// Empty with no pack, and any noun will then do.
    pub names: Vec<Name>,
}

impl Lexicon {
    pub fn of(spec: &PackSpec) -> Self {
        let mut lexicon = Self::of_verbs(&spec.verbs);
        let tracked = spec.classes.iter().filter(|(_, class)| class.role.is_tracked());
        for (name, class) in tracked.clone() {
            for called in [name].into_iter().chain(&class.names).chain(&class.group) {
                lexicon.name(called, name);
            }
        }
        for (set, members) in spec.sets.iter().filter(|(set, _)| !set.starts_with("verb.")) {
            members.iter().for_each(|member| lexicon.name(set, member));
        }
        for noun in words::ANY_THING.split(' ').filter(|noun| !lexicon.nouns.has(noun)).collect::<Vec<_>>() {
            let movable = tracked.clone().filter(|(_, class)| class.role != Role::Fixture && !class.shuts());
            movable.for_each(|(name, _)| lexicon.name(noun, name));
        }
        lexicon
    }

    fn of_verbs(verbs: &IndexMap<String, Verb>) -> Self {
        let mut lexicon = Self::default();
        for verb in verbs.values() {
            for wording in &verb.wordings {
                lexicon.verbs.add(wording.verbs.iter().map(String::as_str));
                let has_a_noun = verb.target.is_some() || wording.on_bench;
                let kind = if has_a_noun { &mut lexicon.links } else { &mut lexicon.endings };
                kind.add(wording.links.iter().map(String::as_str).filter(|link| *link != "where"));
            }
        }
        let sides = words::SIDES_OF.into_iter().map(|(links, _)| links);
        lexicon
            .links
            .add(words::RELATIONS.into_iter().map(|(links, _)| links).chain(sides).flat_map(|it| it.split(',')));
        lexicon.endings.add(words::ENDS.into_iter().flat_map(|(phrases, _)| phrases.split(',')));
        lexicon
    }

    fn name(&mut self, called: &str, class: &str) {
        self.nouns.add([called, &format!("{called}s"), &format!("{called}es")]);
        let words = words_of(called);
        match self.names.iter_mut().find(|name| name.words == words) {
            Some(name) if name.classes.iter().any(|known| known == class) => {}
            Some(name) => name.classes.push(class.into()),
            None if words.is_empty() => {}
            None => self.names.push(Name { words, classes: vec![class.into()] }),
        }
    }

    /// For each thing that a text names, in order, the classes that it may be. The grammar need not read the text, and
    /// a name's last word will do. If only a pronoun names a thing, it may be of any class.
    pub fn mentions(&self, text: &str) -> Vec<Vec<String>> {
        let said: Vec<String> = words_of(text).iter().map(|word| word.trim_end_matches("'s").into()).collect();
        let mut mentions: Vec<Vec<String>> = vec![];
        for (at, word) in said.iter().enumerate() {
            let heads: Vec<String> = words::singulars(word).chain([word.clone()]).collect();
            let ending = self.names.iter().filter(|name| name.words.last().is_some_and(|last| heads.contains(last)));
            let is_whole = |name: &&Name| said[..at].ends_with(&name.words[..name.words.len() - 1]);
            mentions.push(match ending.clone().filter(is_whole).max_by_key(|name| name.words.len()) {
                Some(longest) => longest.classes.clone(),
                None => ending.flat_map(|name| name.classes.clone()).collect(),
            });
        }
        mentions.retain(|classes| !classes.is_empty());
        if mentions.is_empty() && said.iter().any(|word| words::is_in(REFERRING_WORDS, word)) {
            mentions.push(self.names.iter().flat_map(|name| name.classes.clone()).collect());
        }
        mentions
    }

    /// Whether a verb of the library, or another that is well known, begins with this word.
    pub fn begins_a_verb(&self, words: &[&str]) -> bool {
        !self.verbs.at(words).is_empty() || words.first().is_some_and(|word| words::is_in(words::OTHER_VERBS, word))
    }
}
