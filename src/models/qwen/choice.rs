//! Choosing the next token: the likeliest, or the likeliest that keeps the answer within a pattern.

use anyhow::{Context, Result, ensure};
use regex_automata::{
    Anchored, MatchKind,
    dfa::{Automaton, StartKind, dense},
    util::{primitives::StateID, start},
};
use tch::Tensor;

/// A regular expression that a whole answer must match.
pub struct Grammar {
    automaton: dense::DFA<Vec<u32>>,
    start: StateID,
    vocabulary: Vec<Vec<u8>>,
}

impl Grammar {
    pub(super) fn new(pattern: &str, vocabulary: Vec<Vec<u8>>) -> Result<Self> {
        let config = dense::Config::new().start_kind(StartKind::Anchored).match_kind(MatchKind::All);
        // With the end in the pattern, a state is dead as soon as no answer can go on from it.
        let automaton = dense::Builder::new().configure(config).build(&format!("(?:{pattern})$"))?;
        let start = automaton.start_state(&start::Config::new().anchored(Anchored::Yes))?;
        Ok(Self { automaton, start, vocabulary })
    }

    fn after(&self, state: StateID, token: u32) -> Option<StateID> {
        let bytes = self.vocabulary.get(token as usize).filter(|bytes| !bytes.is_empty())?;
        bytes.iter().try_fold(state, |state, &byte| {
            Some(self.automaton.next_state(state, byte)).filter(|&state| !self.automaton.is_dead_state(state))
        })
    }

    fn may_end(&self, state: StateID) -> bool {
        self.automaton.is_match_state(self.automaton.next_eoi_state(state))
    }
}

/// The choices for one answer.
pub struct Greedy<'a> {
    stops: &'a [u32],
    grammar: Option<(&'a Grammar, StateID)>,
}

impl<'a> Greedy<'a> {
    pub fn new(stops: &'a [u32], grammar: Option<&'a Grammar>) -> Self {
        Self { stops, grammar: grammar.map(|grammar| (grammar, grammar.start)) }
    }

    /// `None` ends the answer.
    pub fn choose(&mut self, logits: &Tensor) -> Result<Option<u32>> {
        let mut token = likeliest(logits)?;
        if let Some((grammar, state)) = &mut self.grammar {
            let (may_end, stops) = (grammar.may_end(*state), self.stops);
            let fits = |token: &u32| grammar.after(*state, *token).is_some() || (may_end && stops.contains(token));
            // A trained model seldom strays, so the vocabulary is seldom searched.
            if !fits(&token) {
                let fitting: Vec<i64> = (0..grammar.vocabulary.len() as u32).filter(fits).map(i64::from).collect();
                fitting.first().context("the tokenizer cannot spell one of the pack's sentences")?;
                let among = logits.index_select(0, &Tensor::from_slice(&fitting).to(logits.device()));
                token = fitting[likeliest(&among)? as usize] as u32;
            }
            *state = grammar.after(*state, token).unwrap_or(*state);
        }
        Ok((!self.stops.contains(&token)).then_some(token))
    }
}

fn likeliest(logits: &Tensor) -> Result<u32> {
    // libtorch takes NaN for the largest number.
    let token = logits.argmax(0, false).int64_value(&[]);
    ensure!(logits.double_value(&[token]).is_finite(), "the model gave a number that is not finite; check its weights");
    Ok(token as u32)
}
