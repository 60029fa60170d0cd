//! Baton's model, on an OpenAI-style server.

use std::time::Duration;

use anyhow::Result;
use gamma_baton::Model;
use gamma_chat::Client;

pub const AGENTS: [&str; 2] = ["search", OPENAI];
pub const OPENAI: &str = "openai";
pub const URL: &str = "http://127.0.0.1:8080/v1";

struct Served(Client);

impl Model for Served {
    fn ask(&self, system: &str, user: &str, png: Option<&[u8]>) -> Result<String> {
        self.0.ask(system, user, png)
    }
}

/// `None` for the agent that needs none.
pub fn model(agent: &str, url: &str, name: &str, timeout: Duration) -> Result<Option<Box<dyn Model>>> {
    if agent != OPENAI {
        return Ok(None);
    }
    Ok(Some(Box::new(Served(Client::new(url, name, timeout)?))))
}
