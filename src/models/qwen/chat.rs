//! The checkpoint's tokenizer and chat template.

use anyhow::{Context, Result, anyhow};
use minijinja::{Environment, Error, ErrorKind, context, syntax::SyntaxConfig, value::Serde};
use serde_json::{Value, json};
use tokenizers::Tokenizer;

use crate::checkpoint::{Checkpoint, read_json, read_text};

/// No token reaches across this, and it is never encoded.
const BREAK: char = '\0';

/// A part of the user's turn.
pub enum Part<P> {
    Text(String),
    Picture(P),
}

pub struct Chat {
    tokenizer: Tokenizer,
    templates: Environment<'static>,
    /// Such as `<|im_end|>`.
    control_words: Vec<String>,
    /// Those that end an answer.
    pub stops: Vec<u32>,
}

impl Chat {
    pub fn load(checkpoint: &Checkpoint) -> Result<Self> {
        let (tokenizer, settings) =
            (checkpoint.tokenizer()?, checkpoint.find(&["chat_template.jinja", "tokenizer_config.json"])?);
        let template = if settings.ends_with("chat_template.jinja") {
            read_text(&settings)?
        } else {
            let settings: Value = read_json(&settings)?;
            settings["chat_template"].as_str().context("it has no chat template; download chat_template.jinja")?.into()
        };
        // As transformers sets Jinja up.
        let mut templates = Environment::new();
        templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        templates.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        templates
            .add_function("raise_exception", |why: String| Err::<(), _>(Error::new(ErrorKind::InvalidOperation, why)));
        templates.add_template_owned("chat", template).context("cannot read its chat template")?;

        let stop = |word| {
            tokenizer.token_to_id(word).with_context(|| format!("tokenizer.json lacks {word}, and so is not Qwen's"))
        };
        Ok(Self {
            stops: vec![stop("<|im_end|>")?, stop("<|endoftext|>")?],
            control_words: tokenizer.get_added_tokens_decoder().into_values().map(|token| token.content).collect(),
            tokenizer,
            templates,
        })
    }

    /// With thinking off, and one image token for each picture.
    pub fn prompt<P>(&self, system: &str, user: &[Part<P>]) -> Result<Vec<u32>> {
        let part = |part: &Part<P>| match part {
            Part::Text(text) => json!({ "type": "text", "text": self.as_text(text) }),
            Part::Picture(_) => json!({ "type": "image" }),
        };
        let system = (!system.is_empty()).then(|| json!({ "role": "system", "content": self.as_text(system) }));
        let user = json!({ "role": "user", "content": user.iter().map(part).collect::<Vec<_>>() });
        let messages = Serde(system.into_iter().chain([user]).collect::<Vec<_>>());
        let variables = context! { messages, add_generation_prompt => true, enable_thinking => false };
        self.tokenize(&self.templates.get_template("chat")?.render(variables).context("the chat template failed")?)
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        self.tokenize(&self.as_text(text))
    }

    pub fn decode(&self, tokens: &[u32]) -> Result<String> {
        self.tokenizer.decode(tokens, false).map_err(|error| anyhow!(error))
    }

    pub fn token_count(&self) -> usize {
        self.tokenizer.get_vocab_size(true)
    }

    /// Each token that is no control word, with its bytes, in the order of those.
    pub(super) fn vocabulary(&self) -> Vec<(Vec<u8>, u32)> {
        // A byte-level tokenizer writes a printable byte as itself, and the others as the characters from 256 on.
        let unprintable: Vec<u8> = (0..=32).chain(127..=160).chain([173]).collect();
        let byte = |c: char| u8::try_from(c).ok().or_else(|| unprintable.get(c as usize - 256).copied());
        let controls = self.tokenizer.get_added_tokens_decoder();
        let spell = |token| -> Option<Vec<u8>> {
            if controls.contains_key(&token) {
                return None;
            }
            self.tokenizer.id_to_token(token)?.chars().map(byte).collect()
        };
        let mut vocabulary: Vec<_> = (0..self.token_count() as u32).filter_map(|it| Some((spell(it)?, it))).collect();
        vocabulary.retain(|(bytes, _)| !bytes.is_empty());
        vocabulary.sort();
        vocabulary
    }

    /// Breaks each control word, so that it is read as the characters that it is made of.
    fn as_text(&self, text: &str) -> String {
        self.control_words.iter().fold(text.to_owned(), |text, word| {
            let (head, tail) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
            text.replace(word, &format!("{head}{BREAK}{tail}"))
        })
    }

    fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        let mut tokens = vec![];
        for piece in text.split(BREAK) {
            tokens.extend(self.tokenizer.encode_fast(piece, false).map_err(|error| anyhow!(error))?.get_ids());
        }
        Ok(tokens)
    }
}
