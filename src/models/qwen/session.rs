//! One agent's use of the model: its adapter, its caches, and greedy decoding that checks a draft as it goes.

use std::{ops::Range, rc::Rc};

use anyhow::{Result, ensure};
use tch::{Kind, Tensor};

use super::{
    adapter::Adapter,
    decoder::{Decoder, Pass, Past},
    delta_net::{Marks, States},
    sequence::Sequence,
};
use crate::cuda::Recorded;

/// Longer prompts go through in several passes, which bounds the memory that one needs.
pub const PASS_TOKENS: usize = 2048;

pub struct Session {
    decoder: Rc<Decoder>,
    adapter: Adapter,
    context: usize,
    past: Vec<Past>,
    last_prompt: Sequence,
    /// How many of the last prompt's tokens the saved states have read.
    saved: usize,
    /// One token's pass, where its graph reads it.
    step: (Pass, Recorded<Tensor>),
}

/// An answer, and the work that it took.
#[derive(Clone, Debug, Default)]
pub struct Generated {
    pub tokens: Vec<u32>,
    /// Through the model, for the answer's tokens. An accepted draft needs one.
    pub passes: usize,
    /// The prompt's tokens that were not read again.
    pub cached: usize,
}

impl Session {
    pub(super) fn new(decoder: &Rc<Decoder>, adapter: Adapter, context: usize) -> Self {
        let step = Pass {
            embedded: decoder.compute.zeros(&[1, decoder.config.hidden_size]),
            places: Tensor::zeros([4, 1], (Kind::Int64, decoder.compute.device)),
            end: None,
            marks: Marks { save_after: None, lasting: 1 },
        };
        Self {
            decoder: Rc::clone(decoder),
            adapter,
            context,
            past: decoder.empty_past(context),
            last_prompt: Sequence::default(),
            saved: 0,
            step: (step, Recorded::default()),
        }
    }

    /// The next prompt is read from its start. In bf16, where it is cut into passes can change its answer.
    pub fn forget(&mut self) {
        self.last_prompt = Default::default();
        self.saved = 0;
    }

    /// `choose` is given each token's logits in turn, and ends the answer with `None`. So a draft only saves time.
    pub fn generate(
        &mut self,
        prompt: &Sequence,
        mut draft: &[u32],
        max_tokens: usize,
        mut choose: impl FnMut(&Tensor) -> Result<Option<u32>>,
    ) -> Result<Generated> {
        ensure!(
            prompt.len() > 0 && max_tokens > 0 && prompt.len() + max_tokens <= self.context,
            "the prompt has {} tokens and its answer up to {max_tokens}, and the context is {}; raise the context, or \
             shorten the prompt",
            prompt.len(),
            self.context
        );
        let mut answer = Generated { cached: self.rewind_for(prompt), ..Generated::default() };
        let (mut known, mut read) = (prompt.clone(), answer.cached);
        while answer.tokens.len() < max_tokens {
            let rest = rest_of(draft, answer.tokens.last());
            let guesses = &rest[..rest.len().min(max_tokens - answer.tokens.len() - 1)];
            let save_after = (answer.passes == 0 && self.saved > read).then_some(self.saved);
            let logits = self.read(&known, read, guesses, save_after);
            read = known.len();
            answer.passes += 1;
            for row in 0..=guesses.len() {
                let Some(token) = choose(&logits.get(row as i64))? else { return Ok(answer) };
                answer.tokens.push(token);
                known.push(token);
                if guesses.get(row) != Some(&token) {
                    break;
                }
                draft = &rest[row + 1..];
            }
        }
        Ok(answer)
    }

    /// Goes back to the saved prefix if the prompt has it, and gives its length. The next to be saved is what this
    /// prompt shares with the last, as that is what the one after it is likely to share.
    fn rewind_for(&mut self, prompt: &Sequence) -> usize {
        let shared = prompt.shared_with(&self.last_prompt).min(prompt.len() - 1);
        let cached = if self.saved <= shared { self.saved } else { 0 };
        for past in &mut self.past {
            if let Past::Linear(states) = past {
                (if cached > 0 { States::restore } else { States::clear })(states);
            }
        }
        self.last_prompt = prompt.clone();
        self.saved = shared;
        cached
    }

    /// Reads `known` from `first` on, and then the guesses. Gives the logits after `known` and after each guess.
    fn read(&mut self, known: &Sequence, mut first: usize, guesses: &[u32], save_after: Option<usize>) -> Tensor {
        if first + 1 == known.len() && guesses.is_empty() && save_after.is_none() && self.decoder.compute.gpu.is_some()
        {
            return self.step(known);
        }
        let mut all = known.clone();
        guesses.iter().for_each(|&guess| all.push(guess));
        while known.len() - first > PASS_TOKENS {
            let _ = self.pass(&all, first..first + PASS_TOKENS, first + PASS_TOKENS, save_after);
            first += PASS_TOKENS;
        }
        self.pass(&all, first..all.len(), known.len(), save_after)
    }

    fn pass(&mut self, all: &Sequence, range: Range<usize>, lasting: usize, save_after: Option<usize>) -> Tensor {
        let within = |count: usize| (count - range.start) as i64;
        let save_after = save_after.filter(|count| (range.start + 1..=lasting).contains(count)).map(within);
        let pass = Pass {
            embedded: all.embedded(&self.decoder, range.clone()),
            places: all.places(range.clone()).to(self.decoder.compute.device),
            end: Some(range.end),
            marks: Marks { save_after, lasting: within(lasting) },
        };
        self.decoder.forward(&pass, &self.adapter.0, &mut self.past, (range.end - lasting + 1) as i64)
    }

    fn step(&mut self, known: &Sequence) -> Tensor {
        let (Self { decoder, adapter, past, step: (pass, recorded), .. }, last) = (self, known.len() - 1..known.len());
        pass.embedded.copy_(&known.embedded(decoder, last.clone()));
        pass.places.copy_(&known.places(last));
        recorded.run(decoder.compute.gpu.as_ref(), || decoder.forward(pass, &adapter.0, past, 1)).shallow_clone()
    }
}

/// After a miss, such as a wrong digit, the draft goes on from where the answer's last token comes up in it.
fn rest_of<'a>(draft: &'a [u32], last: Option<&u32>) -> &'a [u32] {
    let Some(last) = last else { return draft };
    draft.iter().position(|token| token == last).map_or(&[], |at| &draft[at + 1..])
}
