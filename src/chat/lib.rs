//! A client for the chat completions of OpenAI's API, and of servers that copy it.

mod request;

use std::{
    cell::Cell,
    env,
    io::Read,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use request::Dialect;
pub use request::{Part, Request, png_url};
use serde_json::Value;

pub const KEY_VARIABLE: &str = "OPENAI_API_KEY";

const TRIES: u32 = 3;
const BACK_OFF: Duration = Duration::from_millis(250);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);
const MAX_REPLY_BYTES: u64 = 1 << 20;
const SHORTEST_SECRET: usize = 6;
const QUOTED_CHARS: usize = 300;

pub struct Client {
    agent: ureq::Agent,
    url: String,
    model: String,
    key: Option<String>,
    timeout: Duration,
    /// The first that the server has taken.
    dialect: Cell<Option<Dialect>>,
    /// From its last `Retry-After`.
    quiet_until: Cell<Instant>,
}

#[derive(Debug, thiserror::Error)]
#[error("it answered {status}: {body}")]
struct Refusal {
    status: u16,
    body: String,
}

impl Client {
    /// `base_url` ends before `/chat/completions`. `timeout` is for one answer, with all its tries.
    pub fn new(base_url: &str, model: &str, timeout: Duration) -> Result<Self> {
        // A redirect would take the pictures to a host that the user has not named.
        let agent = ureq::AgentBuilder::new().timeout_connect(timeout / TRIES).redirects(0).build();
        let base_url = base_url.trim().trim_end_matches('/').trim_end_matches("/chat/completions");
        let url = format!("{base_url}/chat/completions");
        let parsed = agent.post(&url).request_url().ok().filter(|it| ["http", "https"].contains(&it.scheme()));
        let parsed = parsed.context("the model server's address must be like http://127.0.0.1:8080/v1")?;
        let parsed = parsed.as_url();
        ensure!(
            parsed.username().is_empty() && parsed.password().or(parsed.query()).is_none(),
            "the model server's address is recorded, so it may hold no user and no query; put a key in {KEY_VARIABLE}"
        );
        ensure!(!model.is_empty(), "name the model that the server is to use, as `openai_model` or --openai-model");
        let key = env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        ensure!(
            key.iter().all(|key| key.bytes().all(|it| it.is_ascii_graphic())),
            "{KEY_VARIABLE} holds more than a key"
        );
        let (dialect, quiet_until) = (Cell::new(None), Cell::new(Instant::now()));
        Ok(Self { agent, url, model: model.into(), key, timeout, dialect, quiet_until })
    }

    /// The answer's text, without a reasoning model's thoughts.
    pub fn ask(&self, request: &Request) -> Result<String> {
        let reply = self.negotiate(request).with_context(|| format!("the model server at {} has failed", self.url))?;
        let parsed: Value = serde_json::from_str(&reply).unwrap_or_default();
        let Some(message) = parsed.pointer("/choices/0/message") else {
            bail!("{} gave no chat completion, but: {}", self.url, quoted(&reply));
        };
        // A chat template may open the thoughts itself, and the token limit may cut them short.
        let text = message["content"].as_str().unwrap_or_default().rsplit("</think>").next().unwrap_or_default();
        Ok(text.split("<think>").next().unwrap_or_default().trim().replace('\0', ""))
    }

    /// No route says what a server supports, so each dialect is tried until one is taken.
    fn negotiate(&self, request: &Request) -> Result<String> {
        let deadline = Instant::now() + self.timeout;
        let dialects = self.dialect.get().map_or_else(|| request.dialects(), |known| vec![known]);
        let mut first_refusal = None;
        for dialect in dialects {
            match self.post(&request.body(&self.model, dialect).to_string(), deadline) {
                Err(error) if matches!(error.downcast_ref(), Some(Refusal { status: 400 | 422, .. })) => {
                    first_refusal.get_or_insert(error);
                }
                Err(error) => return Err(error),
                Ok(reply) => {
                    first_refusal.inspect(|why| log::warn!("{}: {why}. It is asked {dialect} instead", self.url));
                    self.dialect.set(Some(dialect));
                    return Ok(reply);
                }
            }
        }
        Err(first_refusal.context("there is no dialect to ask in")?)
    }

    fn post(&self, body: &str, deadline: Instant) -> Result<String> {
        let mut request = self.agent.post(&self.url).set("Content-Type", "application/json");
        if let Some(key) = &self.key {
            request = request.set("Authorization", &format!("Bearer {key}"));
        }
        let left_to_wait = self.quiet_until.get().saturating_duration_since(Instant::now());
        ensure!(self.quiet_until.get() < deadline, "it has asked to be left alone for {left_to_wait:.0?} more");
        thread::sleep(left_to_wait);
        let mut tried = 0;
        loop {
            tried += 1;
            let left = deadline.saturating_duration_since(Instant::now());
            let (error, asked_wait) = match request.clone().timeout(left).send_string(body) {
                Ok(response) => return self.read(response),
                Err(_) if Instant::now() >= deadline => bail!("it gave no answer within {:?}", self.timeout),
                Err(ureq::Error::Transport(error)) => (anyhow!("{error}"), None),
                Err(ureq::Error::Status(status, response)) => {
                    let wait = response.header("Retry-After").and_then(retry_after);
                    let refusal = Refusal { status, body: quoted(&self.read(response).unwrap_or_default()) };
                    ensure!(matches!(status, 408 | 429 | 500..), refusal);
                    (refusal.into(), wait)
                }
            };
            self.quiet_until.set(Instant::now() + asked_wait.unwrap_or_default());
            let wait = asked_wait.unwrap_or(BACK_OFF * tried);
            ensure!(tried < TRIES && Instant::now() + wait < deadline, error);
            log::warn!("{error}; trying again in {wait:?}");
            thread::sleep(wait);
        }
    }

    /// Some servers repeat a wrong key in their refusal.
    fn read(&self, response: ureq::Response) -> Result<String> {
        let mut text = String::new();
        response.into_reader().take(MAX_REPLY_BYTES + 1).read_to_string(&mut text)?;
        ensure!(text.len() as u64 <= MAX_REPLY_BYTES, "its answer is over 1 MB");
        // For a server that takes none, people set a key such as "x" or "NONE", which a true answer may hold.
        let secret = self.key.as_ref().filter(|key| key.len() >= SHORTEST_SECRET);
        Ok(secret.map_or(text.clone(), |key| text.replace(key, "[key]")))
    }
}

/// Seconds, or a date.
fn retry_after(header: &str) -> Option<Duration> {
    let seconds = header.trim().parse().ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0))
    });
    Duration::try_from_secs_f64(seconds?.min(LONGEST_RETRY_AFTER.as_secs_f64())).ok()
}

fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(QUOTED_CHARS).collect::<String>())
}
