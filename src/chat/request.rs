//! A request's body, in each dialect of the API.

use base64::prelude::*;
use serde_json::{Value, json};

use crate::dialect::Dialect;

pub enum Part<'a> {
    Text(&'a str),
    Png(&'a [u8]),
}

#[derive(Default)]
pub struct Request<'a> {
    pub system: &'a str,
    pub user: Vec<Part<'a>>,
    /// With it, the answer is greedy and has no thoughts, where the server allows.
    pub max_tokens: Option<usize>,
    /// A JSON schema for the answer, and a sentence that asks for it. Neither is sent to a server that refuses them.
    pub schema: Option<(&'a Value, &'a str)>,
}

impl Request<'_> {
    /// No tokenizer makes fewer tokens of its text: each has a break between a word, a number and a run of signs.
    pub(crate) fn fewest_tokens(&self) -> usize {
        let texts = self.user.iter().filter_map(|part| if let Part::Text(text) = part { Some(*text) } else { None });
        let kind = |it: &char| (it.is_alphabetic(), it.is_numeric());
        let runs = |word: &str| {
            let characters: Vec<char> = word.chars().collect();
            let runs = characters.chunk_by(|a, b| kind(a) == kind(b));
            // A sign before a letter may be a part of that word's token.
            runs.clone().count() - runs.skip(1).filter(|run| run[0].is_alphabetic()).count()
        };
        texts.chain([self.system]).flat_map(str::split_whitespace).map(runs).sum()
    }

    /// `thought_tokens` are allowed beyond the answer's own.
    pub(crate) fn body(&self, model: &str, dialect: Dialect, thought_tokens: usize) -> Value {
        let part = |part: &Part| match part {
            Part::Text(text) => json!({ "type": "text", "text": text }),
            Part::Png(png) => json!({ "type": "image_url", "image_url": { "url": png_url(png) } }),
        };
        let (mut body, mut system) = (json!({ "model": model }), self.system.to_owned());
        // llama.cpp holds the answer to a schema, but does not show it to the model.
        if dialect.has_schema
            && let Some((schema, plea)) = self.schema
        {
            system = format!("{system}\n\n{plea}");
            body["response_format"] =
                json!({ "type": "json_schema", "json_schema": { "name": "answer", "strict": true, "schema": schema } });
        }
        if let Some(most) = self.max_tokens {
            body[dialect.limit_key] = (most + thought_tokens).into();
            if dialect.has_temperature {
                body["temperature"] = 0.into();
            }
            if dialect.has_template_keys {
                body["chat_template_kwargs"] = json!({ "enable_thinking": false });
            }
            if let Some(effort) = dialect.effort {
                body["reasoning_effort"] = effort.into();
            }
        }
        let user: Vec<Value> = self.user.iter().filter(|it| !matches!(it, Part::Text(""))).map(part).collect();
        body["messages"] = json!([{ "role": "system", "content": system }, { "role": "user", "content": user }]);
        body
    }
}

pub fn png_url(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))
}
