//! A client for the chat completions of OpenAI's API, and of servers that copy it.

mod completion;
mod dialect;
mod request;

use std::{
    cell::Cell,
    env,
    io::Read,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
pub use completion::Completion;
use dialect::Dialect;
pub use request::{Part, Request, png_url};

pub const KEY_VARIABLE: &str = "OPENAI_API_KEY";

const TRIES: u32 = 3;
const BACK_OFF: Duration = Duration::from_millis(250);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);
const MAX_REPLY_BYTES: u64 = 1 << 20;
const SHORTEST_SECRET: usize = 6;
const QUOTED_CHARS: usize = 300;
/// What a model that cannot be kept from thinking may spend on that.
const THOUGHT_TOKENS: usize = 2048;
/// How llama.cpp, vLLM, OpenAI, Ollama, Anthropic and Google say that a prompt does not fit, in lower case.
const CONTEXT_REFUSALS: [&str; 5] =
    ["context size", "context length", "context_length_exceeded", "prompt is too long", "input token count"];

pub struct Client {
    agent: ureq::Agent,
    url: String,
    model: String,
    key: Option<String>,
    timeout: Duration,
    /// The first that the server has taken.
    dialect: Cell<Option<Dialect>>,
    /// It is 0 until thoughts have cut an answer short.
    thought_tokens: Cell<usize>,
    /// From its last `Retry-After`.
    quiet_until: Cell<Instant>,
}

#[derive(Debug, thiserror::Error)]
#[error("it answered {status}: {body}")]
struct Refusal {
    status: u16,
    body: String,
}

/// Asking again cannot help, as a bank only grows.
#[derive(Debug, thiserror::Error)]
#[error(
    "its context is too short for the prompt: {0}. Give it a longer one, as with llama.cpp's -c, vLLM's --max-model-len or OLLAMA_CONTEXT_LENGTH"
)]
pub struct ShortContext(String);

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
        Ok(Self { agent, url, model: model.into(), key, timeout, dialect, thought_tokens: Cell::new(0), quiet_until })
    }

    /// The error may be a [`ShortContext`].
    pub fn ask(&self, request: &Request) -> Result<Completion> {
        let deadline = Instant::now() + self.timeout;
        let completion = self.complete(request, deadline)?;
        let is_first_cut_by_thoughts = completion.is_cut && completion.has_thoughts && self.thought_tokens.get() == 0;
        if !is_first_cut_by_thoughts || request.max_tokens.is_none() {
            return Ok(completion);
        }
        log::warn!("{}: the model thinks though it is asked not to, so it gets {THOUGHT_TOKENS} tokens more", self.url);
        self.thought_tokens.set(THOUGHT_TOKENS);
        self.complete(request, deadline)
    }

    fn complete(&self, request: &Request, deadline: Instant) -> Result<Completion> {
        let has_failed = || format!("the model server at {} has failed", self.url);
        let reply = self.negotiate(request, deadline).with_context(has_failed)?;
        let completion = Completion::read(&reply)
            .with_context(|| format!("{} gave no chat completion, but: {}", self.url, quoted(&reply)))?;
        // Ollama cuts a long prompt down to half its context, and says so only in its own log.
        let sent = request.fewest_tokens();
        if let Some(read) = completion.prompt_tokens.filter(|read| *read < sent as u64) {
            let cut = ShortContext(format!("it has read {read} tokens of at least {sent}, and dropped the rest"));
            return Err(anyhow::Error::new(cut).context(has_failed()));
        }
        Ok(completion)
    }

    /// Tries one dialect after another, until the server has taken one.
    fn negotiate(&self, request: &Request, deadline: Instant) -> Result<String> {
        let body_in = |dialect| request.body(&self.model, dialect, self.thought_tokens.get());
        let mut dialect = self.dialect.get().unwrap_or(Dialect::BEST);
        let (mut refused_bodies, mut refusals) = (vec![], vec![]);
        loop {
            let body = body_in(dialect);
            let refusal = match self.post(&body.to_string(), deadline) {
                Ok(reply) => {
                    refusals.first().inspect(|why| log::warn!("{}: {why}. It is asked {dialect}", self.url));
                    self.dialect.set(Some(dialect));
                    return Ok(reply);
                }
                Err(error) => error.downcast::<Refusal>()?,
            };
            let said = refusal.body.to_lowercase();
            ensure!(!CONTEXT_REFUSALS.iter().any(|words| said.contains(words)), ShortContext(refusal.to_string()));
            ensure!(matches!(refusal.status, 400 | 422) && self.dialect.get().is_none(), refusal);

            refused_bodies.push(body);
            refusals.push(refusal);
            let mut others = dialect.after(&said).into_iter().chain(Dialect::guesses());
            dialect = others.find(|it| !refused_bodies.contains(&body_in(*it))).ok_or_else(|| refusals.remove(0))?;
        }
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
