//! The answers that a model may give, and the part of its head that can spell them.

use std::{collections::BTreeMap, rc::Rc};

use regex_automata::util::primitives::StateID;
use tch::Tensor;

use super::pattern::Pattern;

pub struct Grammar {
    /// An answer must match one of them.
    patterns: Vec<Rc<Pattern>>,
    /// Each token that an answer can hold, with its bytes. Those that end an answer have none.
    pub(super) tokens: Vec<(u32, Vec<u8>)>,
    /// The head's row for each. The whole head is an eighth of the 9B's weights, and would be read for every token.
    pub(super) head: Tensor,
}

/// How far an answer has come: the state of each pattern that it can still match.
#[derive(Clone)]
pub struct Progress<'a>(Vec<(&'a Pattern, StateID)>);

impl Grammar {
    pub(super) fn new(patterns: Vec<Rc<Pattern>>, stops: &[u32], whole_head: &Tensor) -> Self {
        let spelling = patterns.iter().flat_map(|it| &it.tokens).map(|(bytes, token)| (*token, bytes.clone()));
        let tokens: BTreeMap<u32, Vec<u8>> = spelling.chain(stops.iter().map(|stop| (*stop, vec![]))).collect();
        let rows: Vec<i64> = tokens.keys().map(|token| i64::from(*token)).collect();
        let head = whole_head.index_select(0, &Tensor::from_slice(&rows).to(whole_head.device()));
        Self { patterns, tokens: tokens.into_iter().collect(), head }
    }

    pub(super) fn start(&self) -> Progress<'_> {
        Progress(self.patterns.iter().map(|pattern| (&**pattern, pattern.start)).collect())
    }

    /// Empty for a token that spells nothing.
    pub(super) fn bytes_of(&self, token: u32) -> &[u8] {
        self.tokens.binary_search_by_key(&token, |(it, _)| *it).map_or(&[], |at| &self.tokens[at].1)
    }
}

impl Progress<'_> {
    /// Whether the answer can go on with these bytes or, with none, end.
    pub fn allows(&self, bytes: &[u8]) -> bool {
        self.0.iter().any(|(pattern, state)| match bytes {
            [] => pattern.may_end(*state),
            _ => pattern.after(*state, bytes).is_some(),
        })
    }

    pub fn advance(&mut self, bytes: &[u8]) {
        self.0 = self.0.iter().filter_map(|&(pattern, state)| Some((pattern, pattern.after(state, bytes)?))).collect();
    }

    /// The bytes that must come next, as far as there is no choice.
    pub fn forced(&self) -> Vec<u8> {
        let (mut progress, mut forced) = (self.clone(), vec![]);
        while !progress.allows(&[]) {
            let possible: Vec<u8> = (0..=u8::MAX).filter(|byte| progress.allows(&[*byte])).take(2).collect();
            let [only] = possible[..] else { break };
            progress.advance(&[only]);
            forced.push(only);
        }
        forced
    }
}
