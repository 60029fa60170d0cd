//! The lines that the bank must have for a form, beyond those that every task gets.

use super::types::{Filter, Form, Node, Thing};
use crate::{
    pack::Pack,
    spec::Hand,
    verbs::{self, TOUCH},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watch {
    /// Whether it asks what rests on what.
    pub supports: bool,
    /// Whether it asks what a demonstration has carried where.
    pub carries: bool,
    /// The library's sentences to watch for in a demonstration, as the pack watches for none of its own like them.
    pub sentences: Vec<String>,
}

impl Watch {
    pub(crate) fn of(pack: &Pack, form: &Form) -> Self {
        let mut watch = Self::default();
        // What a drawer holds is told by what shows as it opens.
        let is_open = |thing: &&Thing| !thing.classes.iter().all(|class| pack.spec().classes[class].shuts());
        let mut filters: Vec<&Filter> = form.things.iter().filter(is_open).flat_map(|thing| &thing.filters).collect();
        for node in form.parts.iter().flat_map(|part| &part.nodes) {
            node.visit(&mut |node| match node {
                Node::If { condition, .. } | Node::Until { condition, .. } => filters.extend(&condition.filters),
                Node::AsShown(_) => {
                    watch.carries = true;
                    watch.add(pack, TOUCH);
                }
                _ => {}
            });
        }
        for filter in filters {
            match filter {
                Filter::On(_) | Filter::Off(_) | Filter::Empty | Filter::Filled => watch.supports = true,
                Filter::Past { verbs, .. } if !verbs.iter().any(|verb| is_watched_anyway(pack, verb)) => {
                    verbs.iter().for_each(|verb| watch.add(pack, verb));
                }
                _ => {}
            }
        }
        watch
    }

    fn add(&mut self, pack: &Pack, verb: &str) {
        let sentence = verbs::sentence_name(verb);
        if pack.spec().verbs[verb].after == Some(Hand::Empty) {
            self.carries = true;
        } else if !is_watched_anyway(pack, verb)
            && pack.spec().sentences.contains_key(&sentence)
            && !self.sentences.contains(&sentence)
        {
            self.sentences.push(sentence);
        }
    }
}

fn is_watched_anyway(pack: &Pack, verb: &str) -> bool {
    pack.spec().own_sentences().any(|(name, it)| it.demonstrated && pack.spec().serves(name, verb))
}
