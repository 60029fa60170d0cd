//! Requests for a model's files. Redirects are followed here, so that the token never leaves the hub's own origin.

use std::{error::Error, time::Duration};

use ureq::{AgentBuilder, Response};
use url::Url;

use super::{proxy, settings::Settings};

/// The pauses before each new try. When they are used up, the failure stands.
pub const PAUSES: [Duration; 3] = [Duration::from_millis(500), Duration::from_secs(2), Duration::from_secs(4)];
const MAX_REDIRECTS: usize = 10;
const USER_AGENT: &str = concat!("gamma_ros/", env!("CARGO_PKG_VERSION"));

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// No answer came.
    #[error("{0}")]
    Unreachable(String),
    /// The answer began, and did not end.
    #[error("{0}")]
    Interrupted(String),
    /// The server's own trouble, which may pass.
    #[error("the hub answers with status {0}")]
    Busy(u16),
    #[error("the hub refuses it ({0})")]
    Denied(u16),
    #[error("the hub no longer has the commit that the cache names")]
    NoSuchRevision,
    /// With the commit that lacks the file, if the hub names it.
    #[error("the hub has no such file")]
    NotFound(Option<String>),
    /// Another try would end the same way.
    #[error("{0}")]
    Unusable(String),
}

#[derive(Clone, Copy)]
pub enum Method {
    Head,
    /// From this byte on.
    Get(u64),
}

pub struct Client {
    settings: Settings,
    model: String,
}

impl Client {
    pub fn new(settings: Settings, model: &str) -> Self {
        Self { settings, model: model.into() }
    }

    /// Follows redirects to their end, or until `suffices`, which is shown every response, is content.
    pub fn request(
        &self,
        method: Method,
        revision: &str,
        file: &str,
        mut suffices: impl FnMut(&Response) -> bool,
    ) -> Result<Response, Failure> {
        if self.settings.is_offline {
            return Err(Failure::Unreachable("HF_HUB_OFFLINE is set".into()));
        }
        let mut url = self.settings.endpoint.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(self.model.split('/')).extend(["resolve", revision, file]);
        }
        for _ in 0..MAX_REDIRECTS {
            let response = self.send(method, &url)?;
            if suffices(&response) || !is_redirect(&response) {
                return Ok(response);
            }
            let next = response.header("Location").and_then(|location| url.join(location).ok());
            url = next.ok_or_else(|| Failure::Unusable("the hub redirects to no address".into()))?;
        }
        Err(Failure::Unusable(format!("the hub redirects more than {MAX_REDIRECTS} times")))
    }

    pub fn download_timeout(&self) -> Duration {
        self.settings.download_timeout
    }

    fn send(&self, method: Method, url: &Url) -> Result<Response, Failure> {
        let (verb, timeout) = match method {
            Method::Head => ("HEAD", self.settings.metadata_timeout),
            Method::Get(_) => ("GET", self.settings.download_timeout),
        };
        // An agent for each request, as each host may have its own proxy.
        let mut agent = AgentBuilder::new().redirects(0).user_agent(USER_AGENT);
        agent = agent.timeout_connect(timeout).timeout_read(timeout).timeout_write(timeout);
        if let Some(proxy) = proxy::for_url(url).map_err(Failure::Unusable)? {
            agent = agent.proxy(proxy);
        }
        // Sizes and ranges would otherwise be those of the compressed file.
        let mut request = agent.build().request_url(verb, url).set("Accept-Encoding", "identity");
        if let Method::Get(first @ 1..) = method {
            request = request.set("Range", &format!("bytes={first}-"));
        }
        if let Some(token) = &self.settings.token
            && url.origin() == self.settings.endpoint.origin()
        {
            request = request.set("Authorization", &format!("Bearer {token}"));
        }
        request.call().map_err(|error| failure(error, url))
    }
}

pub fn is_redirect(response: &Response) -> bool {
    (300..400).contains(&response.status())
}

fn failure(error: ureq::Error, url: &Url) -> Failure {
    match error {
        ureq::Error::Status(status @ (401 | 403), _) => Failure::Denied(status),
        ureq::Error::Status(404, response) => match response.header("X-Error-Code") {
            Some("RevisionNotFound") => Failure::NoSuchRevision,
            Some("RepoNotFound") => Failure::Denied(404),
            _ => Failure::NotFound(response.header("X-Repo-Commit").map(Into::into)),
        },
        ureq::Error::Status(status @ (408 | 429 | 500..), _) => Failure::Busy(status),
        ureq::Error::Status(status, _) => Failure::Unusable(format!("the hub answers with status {status}")),
        // ureq's own text has the whole address, which may hold a password or a CDN's signature.
        ureq::Error::Transport(error) => {
            let cause = error.source().map_or_else(|| error.kind().to_string(), ToString::to_string);
            Failure::Unreachable(format!("{}: {cause}", url.origin().ascii_serialization()))
        }
    }
}
