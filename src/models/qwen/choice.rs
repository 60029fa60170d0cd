//! Choosing the next token: the likeliest, or the likeliest that keeps the answer within a grammar.

use anyhow::{Context, Result, ensure};
use tch::{Device, Kind, Tensor};

use super::{
    chat::Chat,
    decoder::logits,
    grammar::{Grammar, Progress},
};

/// For a test or a benchmark. It is given each hidden state and the token that was chosen, and gives the one to take.
pub type Overrule<'a> = &'a mut dyn FnMut(&Tensor, u32) -> u32;

/// The choices for one answer.
pub struct Greedy<'a> {
    chat: &'a Chat,
    whole_head: &'a Tensor,
    grammar: Option<(&'a Grammar, Progress<'a>)>,
    /// The tokens that end the answer.
    pub stops: &'a [u32],
    pub overrule: Option<Overrule<'a>>,
    /// The last pass's hidden states.
    hidden: Tensor,
    /// A row for each of those. With a grammar it has its tokens' logits, and else the likeliest token and its logit.
    weighed: Vec<Vec<f32>>,
}

impl<'a> Greedy<'a> {
    pub(super) fn new(chat: &'a Chat, whole_head: &'a Tensor, grammar: Option<&'a Grammar>) -> Self {
        Self {
            chat,
            whole_head,
            grammar: grammar.map(|grammar| (grammar, grammar.start())),
            stops: &chat.stops,
            overrule: None,
            hidden: Tensor::new(),
            weighed: vec![],
        }
    }

    /// Takes a pass's hidden states. It is the one time in a pass that the host waits for the GPU.
    pub(super) fn weigh(&mut self, hidden: &Tensor) -> Result<()> {
        let weighed = match &self.grammar {
            Some((grammar, _)) => logits(hidden, &grammar.head),
            None => {
                // libtorch takes NaN for the largest number. An f32 holds any token's number exactly.
                let (logit, token) = logits(hidden, self.whole_head).max_dim(1, true);
                Tensor::cat(&[token.to_kind(Kind::Float), logit], 1)
            }
        };
        let numbers = Vec::<f32>::try_from(weighed.view(-1).to(Device::Cpu))?;
        ensure!(
            numbers.iter().all(|it| it.is_finite()),
            "the model gave a number that is not finite; check its weights"
        );
        self.weighed = numbers.chunks(weighed.size()[1] as usize).map(Into::into).collect();
        self.hidden = hidden.shallow_clone();
        Ok(())
    }

    /// The token that follows one row of that pass. `None` ends the answer.
    pub(super) fn choose(&mut self, row: usize) -> Result<Option<u32>> {
        let mut token = match &self.grammar {
            Some((grammar, progress)) => likeliest_allowed(grammar, progress, &self.weighed[row])?,
            None => self.weighed[row][0] as u32,
        };
        if let Some(overrule) = &mut self.overrule {
            token = overrule(&self.hidden.narrow(0, row as i64, 1), token);
        }
        if let Some((grammar, progress)) = &mut self.grammar {
            progress.advance(grammar.bytes_of(token));
        }
        Ok((!self.stops.contains(&token)).then_some(token))
    }

    /// The text that the grammar forces next, in the tokens that a trained model is likely to spell it with.
    pub(super) fn forced_tokens(&self) -> Result<Vec<u32>> {
        let forced = self.grammar.as_ref().map_or(vec![], |(_, progress)| progress.forced());
        match forced.utf8_chunks().next() {
            Some(whole_characters) => self.chat.encode(whole_characters.valid()),
            None => Ok(vec![]),
        }
    }
}

fn likeliest_allowed(grammar: &Grammar, progress: &Progress, logits: &[f32]) -> Result<u32> {
    let (mut likeliest, mut highest) = (None, f32::NEG_INFINITY);
    for ((token, bytes), &logit) in grammar.tokens.iter().zip(logits) {
        if logit > highest && progress.allows(bytes) {
            likeliest = Some(*token);
            highest = logit;
        }
    }
    likeliest.context("the tokenizer cannot spell one of the pack's sentences")
}
