//! An OpenAI-style server, and Baton's model on one.

use anyhow::{Result, bail, ensure};
use gamma_baton::Model;
use gamma_chat::{Client, Part, Request};
use gamma_text::suggestion;
use std::{str::FromStr, time::Duration};

pub const URL: &str = "http://127.0.0.1:8080/v1";

/// Who drafts Baton's skills, and judges the wrist view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatonAgent {
    /// A search and geometry, which need no model.
    Search,
    OpenAi,
}

impl BatonAgent {
    pub const NAMES: [&str; 2] = ["search", "openai"];
}

impl FromStr for BatonAgent {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "search" => Ok(Self::Search),
            "openai" => Ok(Self::OpenAi),
            _ => bail!("`{name}` is no agent of Baton's; {}", suggestion(name, Self::NAMES)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Server {
    pub url: String,
    pub model: String,
    pub timeout: Duration,
}

impl Server {
    pub(crate) fn client(&self) -> Result<Client> {
        Client::new(&self.url, &self.model, self.timeout)
    }

    /// `None` for the agent that needs no model.
    pub fn for_baton(&self, agent: BatonAgent) -> Result<Option<Box<dyn Model>>> {
        Ok(match agent {
            BatonAgent::Search => None,
            BatonAgent::OpenAi => Some(Box::new(Coder(self.client()?))),
        })
    }
}

struct Coder(Client);

impl Model for Coder {
    fn ask(&self, system: &str, user: &str, png: Option<&[u8]>) -> Result<String> {
        let user = png.map(Part::Png).into_iter().chain([Part::Text(user)]).collect();
        let completion = self.0.ask(&Request { system, user, ..Request::default() })?;
        ensure!(!completion.is_cut, "the model's answer is cut short; give its server a longer context");
        Ok(completion.text)
    }
}
