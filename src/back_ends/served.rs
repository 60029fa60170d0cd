//! A model on an OpenAI-style server, as the writer's or the reasoner's.

use anyhow::Result;
use gamma_agents::{LanguageModel, Question};
use gamma_chat::{Client, Part, Request};
use gamma_harness::agent::AgentError::{self, Unanswered};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::agent::ModelRequest;

const PLEA: &str = r#"Give the answer's lines as JSON: {"lines": ["..."]}"#;
/// What the braces and quotes around an answer may take.
const JSON_TOKENS: usize = 32;
const MOST_TOKEN_BYTES: usize = 32;

pub struct Served {
    name: String,
    client: Client,
    schema: Option<Value>,
}

impl Served {
    pub fn new(ModelRequest { role, agent, line_pattern, most_lines, .. }: &ModelRequest) -> Result<Self> {
        Ok(Self {
            name: format!("{}: {}", agent.kind.name(*role), agent.server.model),
            client: agent.server.client()?,
            schema: agent.is_constrained.then(|| schema(line_pattern, *most_lines)),
        })
    }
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
            gamma_agents::Part::Text(text) => Part::Text(text),
            gamma_agents::Part::Frame(png) => Part::Png(png),
        });
        let request = Request {
            system: &question.system,
            user: user.collect(),
            max_tokens: Some(question.max_tokens + if self.schema.is_some() { JSON_TOKENS } else { 0 }),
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
            return Err(Unanswered(why.into()));
        }
        if answer.len() > MOST_TOKEN_BYTES * (question.max_tokens + JSON_TOKENS) {
            return Err(Unanswered("the server has gone far past `max_tokens`".into()));
        }
        Ok(answer)
    }
}

/// The whole lines of JSON that ends early.
fn before_the_cut(json: &str) -> Result<String, AgentError> {
    let mut lines = vec![];
    let (_, mut rest) = json.split_once('[').unwrap_or_default();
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
