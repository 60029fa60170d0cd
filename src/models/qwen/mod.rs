//! Qwen3.5: one base in memory, and a session for each agent that uses it.

mod adapter;
mod chat;
mod choice;
mod config;
mod decoder;
mod grammar;
mod passes;
mod past;
mod pattern;
mod projection;
mod responder;
mod sequence;
mod session;
mod vision;

use std::{cell::OnceCell, rc::Rc};

use adapter::Adapter;
use anyhow::{Context, Result, ensure};
pub use chat::{Chat, Part};
pub use choice::Greedy;
use config::{Config, LayerType, Text};
use decoder::Decoder;
pub use grammar::Grammar;
use image::RgbImage;
use passes::GRAPH_TOKENS;
pub use pattern::Pattern;
pub use responder::{Question, Responder};
pub use sequence::Sequence;
use session::PASS_TOKENS;
pub use session::{Generated, Session};
use tch::Tensor;
pub use vision::Picture;
use vision::Tower;

use crate::{
    Compute,
    checkpoint::{Checkpoint, Tensors, Weights},
};

const LESS_MEMORY: &str = "free some, lower the context, or use a smaller model";

pub struct Qwen {
    pub chat: Chat,
    decoder: Rc<Decoder>,
    tower: Tower,
    image_token: u32,
    context: usize,
    hub_name: Option<String>,
    vocabulary: OnceCell<Vec<(Vec<u8>, u32)>>,
}

impl Qwen {
    /// `name` is a folder or a hub name. `context` is the most tokens of a prompt and its answer together.
    pub fn load(compute: &Rc<Compute>, name: &str, context: usize) -> Result<Self> {
        let checkpoint = Checkpoint::open(name)?;
        let (config, chat) = (Config::load(&checkpoint)?, Chat::load(&checkpoint)?);
        let Text { max_position_embeddings: longest, vocab_size, .. } = config.text_config;
        ensure!(context <= longest, "the context is {context} tokens, and this model reads {longest}; lower it");
        ensure!(
            chat.token_count() as i64 <= vocab_size,
            "tokenizer.json has more tokens than the model; take both from one"
        );
        let tensors = Tensors::of_model(&checkpoint)?;
        let weights = tensors.on(compute);
        compute.ensure_room("it", numbers_needed(&weights, &config.text_config, context), LESS_MEMORY)?;
        Ok(Self {
            chat,
            tower: Tower::load(&checkpoint, &weights.at("model.visual"), &config)?,
            decoder: Rc::new(Decoder::load(&weights, &config)?),
            image_token: config.image_token_id,
            context,
            hub_name: checkpoint.hub_name().map(Into::into),
            vocabulary: OnceCell::new(),
        })
    }

    /// `adapter` is a PEFT folder or a hub name. The session has run once, so its first answer is as quick as any.
    pub fn session(&self, adapter: Option<&str>) -> Result<Session> {
        let (decoder, compute) = (&self.decoder, &self.decoder.compute);
        let load = |name| {
            Adapter::load(compute, name, decoder, self.hub_name.as_deref())
                .with_context(|| format!("cannot use the adapter `{name}`"))
        };
        let adapter = adapter.map_or_else(|| Ok(Adapter::none(decoder)), load)?;
        compute.ensure_room("an agent's cache", cache_numbers(&decoder.config, self.context), LESS_MEMORY)?;
        let mut session = Session::new(decoder, adapter, self.context);
        // The longest pass comes first, so that the others reuse its memory. cuBLAS loads a kernel for each size.
        let on_a_gpu = [PASS_TOKENS, 1400, 1000, 512, 256, 160].into_iter().chain(GRAPH_TOKENS).collect();
        let lengths: Vec<usize> = if compute.gpu.is_some() { on_a_gpu } else { vec![4] };
        for length in lengths.into_iter().map(|length| length.min(self.context - 1)) {
            let mut prompt = Sequence::default();
            (0..length).for_each(|at| prompt.push(at as u32 % 256));
            session.generate(&prompt, &[], 1, self.greedy(None))?;
            session.forget();
        }
        Ok(session)
    }

    pub fn pattern(&self, regex: &str) -> Result<Rc<Pattern>> {
        Pattern::new(regex, self.vocabulary.get_or_init(|| self.chat.vocabulary())).map(Rc::new)
    }

    /// An answer must match one of the patterns.
    pub fn grammar(&self, patterns: Vec<Rc<Pattern>>) -> Grammar {
        Grammar::new(patterns, &self.chat.stops, &self.decoder.lm_head)
    }

    pub fn greedy<'a>(&'a self, grammar: Option<&'a Grammar>) -> Greedy<'a> {
        Greedy::new(&self.chat, &self.decoder.lm_head, grammar)
    }

    /// Every token's after each hidden state, for a comparison with transformers.
    pub fn logits(&self, hidden: &Tensor) -> Tensor {
        decoder::logits(hidden, &self.decoder.lm_head)
    }

    pub fn see(&mut self, picture: &RgbImage) -> Result<Rc<Picture>> {
        self.tower.encode(picture, self.context).map(Rc::new)
    }

    /// The last picture as the network got it, for a comparison with transformers.
    pub fn last_patches(&self) -> Option<Tensor> {
        self.tower.input()
    }

    pub fn prompt(&self, system: &str, user: &[Part<Rc<Picture>>]) -> Result<Sequence> {
        let mut pictures = user.iter().filter_map(|part| if let Part::Picture(it) = part { Some(it) } else { None });
        let mut sequence = Sequence::default();
        for token in self.chat.prompt(system, user)? {
            match (token == self.image_token).then(|| pictures.next()).flatten() {
                Some(picture) => sequence.push_picture(token, picture),
                None => sequence.push(token),
            }
        }
        ensure!(
            pictures.next().is_none(),
            "the chat template leaves pictures out; use the one that came with the model"
        );
        Ok(sequence)
    }

    /// The tokens that a prompt starts with, however its user's turn goes on from here.
    pub fn start_of_prompt(&self, system: &str, mut user: Vec<Part<Rc<Picture>>>) -> Result<Sequence> {
        let mut going_on_with = |text: &str| {
            user.push(Part::Text(text.into()));
            let prompt = self.prompt(system, &user);
            user.pop();
            prompt
        };
        let (one, another) = (going_on_with("a")?, going_on_with("0")?);
        // The last token that they share may yet merge with what follows, as a line's end does with the next.
        Ok(one.slice(0..one.shared_with(&another).saturating_sub(1)))
    }
}

fn cache_numbers(config: &Text, context: usize) -> i64 {
    let of_layer = |kind: &LayerType| match kind {
        LayerType::FullAttention => 2 * config.num_key_value_heads * config.head_dim * context as i64,
        // Three states in f32.
        LayerType::LinearAttention => 6 * config.delta_values() * config.linear_key_head_dim,
    };
    config.layer_types.iter().map(of_layer).sum()
}

/// With both agents' caches.
fn numbers_needed(weights: &Weights, config: &Text, context: usize) -> i64 {
    let a_token = 3 * config.intermediate_size + 8 * config.delta_channels() + context as i64;
    // The embeddings stay on the host, and the head is as large.
    weights.count("model") + 2 * cache_numbers(config, context) + 2 * PASS_TOKENS as i64 * a_token
}
