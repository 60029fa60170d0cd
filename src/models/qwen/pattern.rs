//! A regular expression that a whole answer must match, followed byte by byte.

use std::collections::BTreeSet;

use anyhow::Result;
use regex_automata::{
    Anchored, MatchKind,
    dfa::{Automaton, StartKind, dense},
    util::{primitives::StateID, start},
};

/// Each token that is no control word, with its bytes, in the order of those.
pub type Vocabulary = [(Vec<u8>, u32)];

pub struct Pattern {
    automaton: dense::DFA<Vec<u32>>,
    pub(super) start: StateID,
    /// The part of the vocabulary that can stand anywhere in an answer.
    pub(super) tokens: Vec<(Vec<u8>, u32)>,
}

impl Pattern {
    pub(super) fn new(pattern: &str, vocabulary: &Vocabulary) -> Result<Self> {
        let config = dense::Config::new().start_kind(StartKind::Anchored).match_kind(MatchKind::All);
        // With the end in the pattern, a state is dead as soon as no answer can go on from it.
        let automaton = dense::Builder::new().configure(config).build(&format!("(?:{pattern})$"))?;
        let start = automaton.start_state(&start::Config::new().anchored(Anchored::Yes))?;
        let pattern = Self { automaton, start, tokens: vec![] };
        Ok(Self { tokens: pattern.tokens_among(vocabulary), ..pattern })
    }

    /// `None` if no answer goes on so.
    pub(super) fn after(&self, state: StateID, bytes: &[u8]) -> Option<StateID> {
        bytes.iter().try_fold(state, |state, &byte| {
            Some(self.automaton.next_state(state, byte)).filter(|&next| !self.automaton.is_dead_state(next))
        })
    }

    pub(super) fn may_end(&self, state: StateID) -> bool {
        self.automaton.is_match_state(self.automaton.next_eoi_state(state))
    }

    fn states(&self) -> BTreeSet<StateID> {
        let (mut reached, mut unvisited) = (BTreeSet::from([self.start]), vec![self.start]);
        while let Some(state) = unvisited.pop() {
            let next = (0..=u8::MAX).filter_map(|byte| self.after(state, &[byte]));
            unvisited.extend(next.filter(|next| reached.insert(*next)));
        }
        reached
    }

    fn tokens_among(&self, vocabulary: &Vocabulary) -> Vec<(Vec<u8>, u32)> {
        // The states that each prefix of the last token can lead to. Neighbours in the vocabulary share most of theirs.
        let (mut by_prefix, mut last) = (vec![self.states()], &[][..]);
        let mut tokens = vec![];
        for (bytes, token) in vocabulary {
            let shared = bytes.iter().zip(last).take_while(|(ours, theirs)| ours == theirs).count();
            by_prefix.truncate(shared + 1);
            for at in shared..bytes.len() {
                let next = by_prefix[at].iter().filter_map(|&state| self.after(state, &bytes[at..=at])).collect();
                by_prefix.push(next);
            }
            if !by_prefix[bytes.len()].is_empty() {
                tokens.push((bytes.clone(), *token));
            }
            last = bytes;
        }
        tokens
    }
}
