//! A request's body, in each dialect of the API.

use std::fmt;

use base64::prelude::*;
use serde_json::{Value, json};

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

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    has_schema: bool,
    /// OpenAI refuses a key that it does not know, and its reasoning models `max_tokens` and a temperature too.
    /// Ollama knows no `max_completion_tokens`.
    is_strict: bool,
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = if self.is_strict { "with OpenAI's own keys" } else { "as before" };
        write!(f, "{keys}{}", if self.has_schema { "" } else { " and with no schema" })
    }
}

impl Request<'_> {
    /// The best first.
    pub(crate) fn dialects(&self) -> Vec<Dialect> {
        let all = [(true, false), (true, true), (false, false), (false, true)];
        let all = all.into_iter().map(|(has_schema, is_strict)| Dialect { has_schema, is_strict });
        all.filter(|it| (self.schema.is_some() || !it.has_schema) && (self.max_tokens.is_some() || !it.is_strict))
            .collect()
    }

    pub(crate) fn body(&self, model: &str, dialect: Dialect) -> Value {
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
        match self.max_tokens {
            Some(most) if dialect.is_strict => body["max_completion_tokens"] = most.into(),
            Some(most) => {
                body["max_tokens"] = most.into();
                body["temperature"] = 0.into();
                body["chat_template_kwargs"] = json!({ "enable_thinking": false });
            }
            None => {}
        }
        let user: Vec<Value> = self.user.iter().filter(|it| !matches!(it, Part::Text(""))).map(part).collect();
        body["messages"] = json!([{ "role": "system", "content": system }, { "role": "user", "content": user }]);
        body
    }
}

pub fn png_url(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))
}
