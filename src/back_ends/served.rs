//! A model on an OpenAI-style server, as the writer's or the reasoner's.

use std::time::Duration;

use anyhow::Result;
use gamma_agents::{Allowed, LanguageModel, Question, Reply};
use gamma_chat::{Client, Completion, Part, Request, ShortContext};
use gamma_harness::agent::AgentError::{self, Unanswered};
use gamma_text::unfenced;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{agent::ModelRequest, chat::Server};

const PLEA: &str = r#"Give the answer's lines as JSON: {"lines": ["..."]}"#;
/// What the braces and quotes around an answer may take.
const JSON_TOKENS: usize = 32;
const MOST_TOKEN_BYTES: usize = 32;
/// No arm waits for a plan, so that may take longer than a tick's answer.
const PLAN_TIMEOUT: Duration = Duration::from_secs(50);

pub struct Served {
    name: String,
    client: Client,
    plans_client: Client,
    /// The pattern of a line, and how many an answer may have. `None` if the model may answer anything.
    lines: Option<(String, usize)>,
}

impl Served {
    pub fn new(ModelRequest { role, agent, line_pattern, most_lines, .. }: &ModelRequest) -> Result<Self> {
        Ok(Self {
            name: format!("{}: {}", agent.kind.name(*role), agent.server.model),
            client: agent.server.client()?,
            plans_client: Server { timeout: PLAN_TIMEOUT.max(agent.server.timeout), ..agent.server.clone() }
                .client()?,
            lines: agent.is_constrained.then(|| (line_pattern.clone(), *most_lines)),
        })
    }

    fn schema(&self, allowed: &Allowed) -> Option<Value> {
        let (pattern, most_lines) = self.lines.as_ref()?;
        // llama.cpp makes a grammar of the pattern, and takes no escaped hyphen.
        let pattern = format!("^({})$", pattern.replace("(?:", "(").replace(r"\-", "-"));
        let sentence = json!({ "type": "string", "pattern": pattern });
        let line = match allowed {
            Allowed::Sentences => sentence,
            Allowed::SentencesOr(other) => json!({ "anyOf": [sentence, { "type": "string", "enum": [other] }] }),
            Allowed::Plan => return None,
        };
        let lines = json!({ "type": "array", "items": line, "minItems": 1, "maxItems": most_lines });
        Some(json!({
            "type": "object", "properties": { "lines": lines }, "required": ["lines"], "additionalProperties": false
        }))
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

    fn answer(&mut self, question: Question) -> Result<Reply, AgentError> {
        let user = question.user.iter().map(|part| match part {
            gamma_agents::Part::Text(text) => Part::Text(text),
            gamma_agents::Part::Frame(png) => Part::Png(png),
        });
        let (schema, is_a_plan) = (self.schema(&question.allowed), question.allowed == Allowed::Plan);
        let request = Request {
            system: &question.system,
            user: user.collect(),
            max_tokens: Some(question.max_tokens + if schema.is_some() { JSON_TOKENS } else { 0 }),
            schema: schema.as_ref().map(|schema| (schema, PLEA)),
        };
        let client = if is_a_plan { &self.plans_client } else { &self.client };
        let Completion { text, is_cut, .. } = client.ask(&request).map_err(|error| match format!("{error:#}") {
            why if error.is::<ShortContext>() => AgentError::failed(why),
            why => Unanswered(why),
        })?;
        let reply = match lines_in_json(&text) {
            Some(lines) if !is_a_plan => Reply { text: lines?, is_cut: false },
            _ => Reply { text, is_cut },
        };
        if reply.text.trim().is_empty() {
            let why = "the model answered nothing; if it thinks first, switch that off or raise `max_tokens`";
            return Err(Unanswered(why.into()));
        }
        if reply.text.len() > MOST_TOKEN_BYTES * (question.max_tokens + JSON_TOKENS) {
            return Err(Unanswered("the server has gone far past `max_tokens`".into()));
        }
        Ok(reply)
    }
}

/// `None` if the answer has no such JSON. A server that ignores the schema may put it in a fence, or amid prose.
fn lines_in_json(answer: &str) -> Option<Result<String, AgentError>> {
    let answer = unfenced(answer);
    let json = &answer[answer.find('{')?..];
    // Of two, nobody can say which is meant.
    if json.matches(r#""lines""#).count() > 1 {
        return None;
    }
    match serde_json::Deserializer::from_str(json).into_iter().next()? {
        Ok(Lines { lines }) => Some(Ok(lines.join("\n"))),
        Err(error) if error.is_eof() => Some(before_the_cut(json)),
        Err(_) => None,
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
