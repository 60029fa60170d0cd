//! One agent's use of the model: what it has read so far, and greedy decoding that checks guesses as it goes.

use std::rc::Rc;

use anyhow::{Result, ensure};
use tch::Tensor;

use super::{adapter::Adapter, choice::Greedy, decoder::Decoder, passes::Passes, past::States, sequence::Sequence};

/// Longer prompts go through in several passes, which bounds the memory that one needs.
pub const PASS_TOKENS: usize = 2048;
/// Saving a prefix takes a pass of its own, which is worth it if that spares the next prompt this many tokens.
const WORTH_A_PASS: usize = 128;

pub struct Session {
    passes: Passes,
    context: usize,
    /// The tokens that the model's past stands for.
    read: Sequence,
    /// The start that every prompt has. It outlasts any change after it.
    pinned: Saved,
    /// The longest start that the next prompt is likely to have.
    latest: Saved,
}

/// The linear layers cannot go back, so their states are kept for a prefix of what has been read.
struct Saved {
    /// `None` while there is no such prefix.
    tokens: Option<usize>,
    states: States,
}

/// An answer, and the work that it took.
#[derive(Clone, Debug, Default)]
pub struct Generated {
    pub tokens: Vec<u32>,
    /// Whether it ran into its limit, and so has no end of its own.
    pub is_cut: bool,
    /// Through the model, for the answer's tokens. An accepted draft needs one.
    pub passes: usize,
    /// The prompt's tokens that were not read again.
    pub cached: usize,
}

impl Session {
    pub(super) fn new(decoder: &Rc<Decoder>, adapter: Adapter, context: usize) -> Self {
        let nothing = || Saved { tokens: None, states: States::new(&decoder.compute, &decoder.config) };
        let passes = Passes::new(decoder, adapter, context);
        Self { passes, context, read: Sequence::default(), pinned: nothing(), latest: nothing() }
    }

    /// The next prompt is read from its pinned start. In bf16, where it is cut into passes can change its answer.
    pub fn forget(&mut self) {
        self.go_back_to(self.pinned.tokens.unwrap_or(0));
    }

    /// Reads the start that every prompt will have.
    pub fn pin(&mut self, start: &Sequence) {
        self.go_back_to(0);
        if start.len() < self.context {
            self.read_up_to(start, start.len());
            self.pinned.keep(&self.passes.past.states, start.len());
        }
    }

    /// Reads what the next prompt is likely to start with.
    pub fn read_ahead(&mut self, start: &Sequence) {
        if start.len() < self.context {
            self.go_back_to(start.shared_with(&self.read));
            self.save_after(start, start.len());
        }
    }

    /// The model chooses each token, so a draft only saves time. So do the tokens that a grammar forces, which are the
    /// guesses once the draft has none left.
    pub fn generate(
        &mut self,
        prompt: &Sequence,
        mut draft: &[u32],
        max_tokens: usize,
        mut greedy: Greedy,
    ) -> Result<Generated> {
        ensure!(
            prompt.len() > 0 && max_tokens > 0 && prompt.len() + max_tokens <= self.context,
            "the prompt has {} tokens and its answer up to {max_tokens}, and the context is {}; raise the context, or \
             shorten the prompt",
            prompt.len(),
            self.context
        );
        let shared = prompt.shared_with(&self.read).min(prompt.len() - 1);
        self.go_back_to(shared);
        let mut answer = Generated { cached: self.read.len(), ..Generated::default() };
        // What this prompt shares with the last, the next is likely to share too.
        if shared >= self.read.len() + WORTH_A_PASS {
            self.save_after(prompt, shared);
        }

        let mut known = prompt.clone();
        while answer.tokens.len() < max_tokens {
            let drafted = rest_of(draft, answer.tokens.last());
            let mut guesses = if drafted.is_empty() { greedy.forced_tokens()? } else { drafted.into() };
            guesses.truncate(max_tokens - answer.tokens.len() - 1);
            greedy.weigh(&self.read_with_guesses(&known, &guesses))?;
            answer.passes += 1;
            for row in 0..=guesses.len() {
                let Some(token) = greedy.choose(row)? else { return Ok(answer) };
                answer.tokens.push(token);
                known.push(token);
                if guesses.get(row) != Some(&token) {
                    break;
                }
                draft = drafted.get(row + 1..).unwrap_or(draft);
            }
        }
        Ok(Generated { is_cut: true, ..answer })
    }

    /// Goes back to the longest saved prefix that has at most this many tokens.
    fn go_back_to(&mut self, tokens: usize) {
        if tokens >= self.read.len() {
            return;
        }
        for saved in [&mut self.pinned, &mut self.latest] {
            saved.tokens.take_if(|saved| *saved > tokens);
        }
        let longest = if self.latest.tokens > self.pinned.tokens { &self.latest } else { &self.pinned };
        match longest.tokens {
            Some(_) => self.passes.past.states.copy_from(&longest.states),
            None => self.passes.past.states.clear(),
        }
        self.read = self.read.slice(0..longest.tokens.unwrap_or(0));
    }

    fn save_after(&mut self, known: &Sequence, tokens: usize) {
        self.read_up_to(known, tokens);
        self.latest.keep(&self.passes.past.states, tokens);
    }

    /// `known` starts with what has been read.
    fn read_up_to(&mut self, known: &Sequence, end: usize) {
        while self.read.len() < end {
            let (first, last) = (self.read.len(), end.min(self.read.len() + PASS_TOKENS));
            let _ = self.passes.run(known.slice(first..last), first, last - first);
            self.read = known.slice(0..last);
        }
    }

    /// Reads the rest of `known`. Gives the hidden states after its last token, and after each guess.
    fn read_with_guesses(&mut self, known: &Sequence, guesses: &[u32]) -> Tensor {
        let unread = known.len() - self.read.len();
        self.read_up_to(known, self.read.len() + (unread - 1) / PASS_TOKENS * PASS_TOKENS);
        let (first, lasting) = (self.read.len(), known.len() - self.read.len());
        let mut tokens = known.slice(first..known.len());
        guesses.iter().for_each(|&guess| tokens.push(guess));
        let hidden = self.passes.run(tokens, first, lasting);
        self.read = known.clone();
        hidden.narrow(0, lasting as i64 - 1, guesses.len() as i64 + 1)
    }
}

impl Saved {
    fn keep(&mut self, states: &States, tokens: usize) {
        self.states.copy_from(states);
        self.tokens = Some(tokens);
    }
}

/// After a miss, such as a wrong digit, the draft goes on from where the answer's last token comes up in it.
fn rest_of<'a>(draft: &'a [u32], last: Option<&u32>) -> &'a [u32] {
    let Some(last) = last else { return draft };
    draft.iter().position(|token| token == last).map_or(&[], |at| &draft[at + 1..])
}
