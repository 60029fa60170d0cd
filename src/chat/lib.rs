//! A client for the chat completions of OpenAI's API, and of servers that copy it.

use std::{env, io::Read, thread, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::*;
use serde_json::{Value, json};

pub const KEY_VARIABLE: &str = "OPENAI_API_KEY";

const TRIES: u32 = 3;
const BACK_OFF: Duration = Duration::from_millis(500);
/// A server that asks for a longer wait is taken to be down.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: u64 = 1 << 20;
const QUOTED_CHARS: usize = 300;

pub struct Client {
    agent: ureq::Agent,
    url: String,
    model: String,
    key: Option<String>,
}

impl Client {
    /// `base_url` ends before `/chat/completions`.
    pub fn new(base_url: &str, model: &str, timeout: Duration) -> Result<Self> {
        // A redirect would take the pictures to a host that the user has not named.
        let agent = ureq::AgentBuilder::new().timeout(timeout).redirects(0).build();
        let url = format!("{}/chat/completions", base_url.trim().trim_end_matches('/'));
        let parsed = agent.post(&url).request_url().ok().filter(|it| ["http", "https"].contains(&it.scheme()));
        let parsed = parsed.context("the model server's address must be like http://127.0.0.1:8080/v1")?;
        ensure!(
            parsed.as_url().password().is_none(),
            "put the model server's key in {KEY_VARIABLE}, not in its address"
        );
        ensure!(!model.is_empty(), "name the model that the server is to use");
        let key = env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        ensure!(
            key.iter().all(|key| key.bytes().all(|it| it.is_ascii_graphic())),
            "{KEY_VARIABLE} holds more than a key"
        );
        Ok(Self { agent, url, model: model.into(), key })
    }

    /// The answer's text, without a reasoning model's thoughts.
    pub fn ask(&self, system: &str, user: &str, png: Option<&[u8]>) -> Result<String> {
        let picture = png.map(|png| format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)));
        let picture = picture.map(|url| json!({ "type": "image_url", "image_url": { "url": url } }));
        let content: Vec<Value> = picture.into_iter().chain([json!({ "type": "text", "text": user })]).collect();
        let messages = json!([{ "role": "system", "content": system }, { "role": "user", "content": content }]);
        let reply = self.post(&json!({ "model": self.model, "messages": messages }).to_string());
        let reply = reply.with_context(|| format!("the model server at {} has failed", self.url))?;

        let parsed: Value = serde_json::from_str(&reply).unwrap_or_default();
        let Some(message) = parsed.pointer("/choices/0/message") else {
            bail!("{} gave no chat completion, but: {}", self.url, quoted(&reply));
        };
        let text = message["content"].as_str().unwrap_or_default();
        Ok(text.rsplit("</think>").next().unwrap_or_default().trim().replace('\0', ""))
    }

    fn post(&self, body: &str) -> Result<String> {
        let mut request = self.agent.post(&self.url).set("Content-Type", "application/json");
        if let Some(key) = &self.key {
            request = request.set("Authorization", &format!("Bearer {key}"));
        }
        let mut tried = 0;
        loop {
            tried += 1;
            let (error, asked_wait) = match request.clone().send_string(body) {
                Ok(response) => return self.read(response),
                Err(ureq::Error::Transport(error)) => (anyhow!("{error}"), None),
                Err(ureq::Error::Status(status, response)) => {
                    let wait = response.header("Retry-After").and_then(|it| it.trim().parse().ok());
                    let error = anyhow!("it answered {status}: {}", quoted(&self.read(response).unwrap_or_default()));
                    ensure!(matches!(status, 408 | 429 | 500..), error);
                    (error, wait.map(Duration::from_secs))
                }
            };
            let wait = asked_wait.unwrap_or(BACK_OFF * tried);
            ensure!(tried < TRIES && wait <= LONGEST_WAIT, error);
            log::warn!("{error}; trying again in {wait:?}");
            thread::sleep(wait);
        }
    }

    /// Some servers repeat a wrong key in their refusal.
    fn read(&self, response: ureq::Response) -> Result<String> {
        let mut text = String::new();
        response.into_reader().take(MAX_REPLY_BYTES + 1).read_to_string(&mut text)?;
        ensure!(text.len() as u64 <= MAX_REPLY_BYTES, "its answer is over 1 MB");
        Ok(self.key.as_ref().map_or(text.clone(), |key| text.replace(key, "[key]")))
    }
}

fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(QUOTED_CHARS).collect::<String>())
}
