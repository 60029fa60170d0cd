//! Models on an OpenAI-style server: Baton's, the writer's and the reasoner's.

use std::time::Duration;

use anyhow::Result;
use gamma_baton::Model;
use gamma_chat::{Client, Part, Request};
use gamma_memory::{
    agents::{AgentError, Unanswered},
    language::{self, LanguageModel, Question},
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::back_ends::{OPENAI, Seat};

pub const AGENTS: [&str; 2] = ["search", OPENAI];
pub const URL: &str = "http://127.0.0.1:8080/v1";

const PLEA: &str = r#"Give the answer's lines as JSON: {"lines": ["..."]}"#;
/// What the braces and quotes around an answer may take.
const JSON_TOKENS: usize = 32;
const MOST_TOKEN_BYTES: usize = 32;

#[derive(Clone, Debug)]
pub struct Server {
    pub url: String,
    pub model: String,
    pub timeout: Duration,
}

impl Server {
    fn client(&self) -> Result<Client> {
        Client::new(&self.url, &self.model, self.timeout)
    }

    /// `None` for the agent that needs none.
    pub fn for_baton(&self, agent: &str) -> Result<Option<Box<dyn Model>>> {
        Ok(if agent == OPENAI { Some(Box::new(Coder(self.client()?))) } else { None })
    }

    pub(crate) fn for_agent(&self, seat: &Seat) -> Result<Box<dyn LanguageModel>> {
        let schema = seat.agent.is_constrained.then(|| schema(&seat.line_pattern, seat.most_lines));
        Ok(Box::new(Served { name: format!("{OPENAI}: {}", self.model), client: self.client()?, schema }))
    }
}

struct Coder(Client);

impl Model for Coder {
    fn ask(&self, system: &str, user: &str, png: Option<&[u8]>) -> Result<String> {
        let user = png.map(Part::Png).into_iter().chain([Part::Text(user)]).collect();
        self.0.ask(&Request { system, user, ..Request::default() })
    }
}

struct Served {
    name: String,
    client: Client,
    schema: Option<Value>,
}

#[derive(Deserialize)]
struct Lines {
    lines: Vec<String>,
}

impl LanguageModel for Served {
    fn name(&self) -> &str {
        &self.name
    }

    fn answer(&mut self, question: Question) -> Result<String, AgentError> {
        let user = question.user.iter().map(|part| match part {
            language::Part::Text(text) => Part::Text(text),
            language::Part::Frame(png) => Part::Png(png),
        });
        let request = Request {
            system: &question.system,
            user: user.collect(),
            max_tokens: Some(question.max_tokens + self.schema.as_ref().map_or(0, |_| JSON_TOKENS)),
            schema: self.schema.as_ref().map(|schema| (schema, PLEA)),
        };
        let answer = self.client.ask(&request).map_err(|error| Unanswered(format!("{error:#}")))?;
        let answer = match serde_json::from_str(&answer) {
            Ok(Lines { lines }) => lines.join("\n"),
            Err(error) if error.is_eof() && answer.starts_with('{') => before_the_cut(&answer)?,
            Err(_) => answer,
        };
        if answer.trim().is_empty() {
            let why = "the model answered nothing; if it thinks first, switch that off or raise `max_tokens`";
            return Err(Unanswered(why.into()).into());
        }
        if answer.len() > MOST_TOKEN_BYTES * (question.max_tokens + JSON_TOKENS) {
            return Err(Unanswered("the server has gone far past `max_tokens`".into()).into());
        }
        Ok(answer)
    }
}

/// The whole lines of JSON that ends early.
fn before_the_cut(json: &str) -> Result<String, Unanswered> {
    let (mut lines, mut rest) = (vec![], json.split_once('[').unwrap_or_default().1);
    loop {
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let Some(Ok(line)) = strings.next() else { break };
        lines.push(line);
        rest = rest[strings.byte_offset()..].trim_start().trim_start_matches(',');
    }
    if lines.is_empty() {
        return Err(Unanswered("the answer is cut short before its first line ends; raise `max_tokens`".into()));
    }
    log::warn!("the answer is cut short after line {}, and any later one is lost; raise `max_tokens`", lines.len());
    Ok(lines.join("\n"))
}

fn schema(line_pattern: &str, most_lines: usize) -> Value {
    // llama.cpp makes a grammar of the pattern, and takes no escaped hyphen.
    let pattern = format!("^({})$", line_pattern.replace("(?:", "(").replace(r"\-", "-"));
    let line = json!({ "type": "string", "pattern": pattern });
    let lines = json!({ "type": "array", "items": line, "minItems": 1, "maxItems": most_lines });
    json!({ "type": "object", "properties": { "lines": lines }, "required": ["lines"], "additionalProperties": false })
}
