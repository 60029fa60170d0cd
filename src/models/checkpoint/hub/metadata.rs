//! What the hub says of a file, when asked with HEAD.

use std::thread;

use ureq::Response;

use super::{
    cache::Commit,
    checksum::Checksum,
    http::{Client, Failure, Method, PAUSES, is_redirect},
};

pub struct Metadata {
    pub commit: Commit,
    pub checksum: Checksum,
    pub size: u64,
}

pub enum Answer {
    Found(Metadata),
    /// With the commit that lacks it, if the hub names one.
    NoSuchFile(Option<Commit>),
}

/// A busy hub is asked again. One that cannot be reached is not, so that a robot with no network learns that at once.
pub fn ask(client: &Client, revision: &str, file: &str) -> Result<Answer, Failure> {
    let mut pauses = PAUSES.into_iter();
    loop {
        let mut headers = Headers::default();
        match client.request(Method::Head, revision, file, |response| headers.add(response)) {
            Ok(_) => return headers.into_metadata().map(Answer::Found),
            Err(Failure::NotFound(commit)) => return Ok(Answer::NoSuchFile(commit.as_deref().and_then(Commit::parse))),
            Err(busy @ Failure::Busy(_)) => thread::sleep(pauses.next().ok_or(busy)?),
            Err(failure) => return Err(failure),
        }
    }
}

/// Gathered along the redirects. The first word on each counts, since a CDN has ETags of its own.
#[derive(Default)]
struct Headers {
    commit: Option<String>,
    etag: Option<String>,
    size: Option<String>,
}

impl Headers {
    /// Whether all are known now.
    fn add(&mut self, response: &Response) -> bool {
        let note = |known: &mut Option<String>, name| {
            if known.is_none() {
                *known = response.header(name).map(Into::into);
            }
        };
        note(&mut self.commit, "X-Repo-Commit");
        note(&mut self.etag, "X-Linked-Etag");
        note(&mut self.size, "X-Linked-Size");
        // In a redirect, these two describe the redirect's own text.
        if !is_redirect(response) {
            note(&mut self.etag, "ETag");
            note(&mut self.size, "Content-Length");
        }
        self.commit.is_some() && self.etag.is_some() && self.size.is_some()
    }

    fn into_metadata(self) -> Result<Metadata, Failure> {
        let lacks = |what| Failure::Unusable(format!("the hub sends no {what}; check HF_ENDPOINT and any proxy"));
        let checksum = self.etag.as_deref().and_then(Checksum::from_etag);
        Ok(Metadata {
            commit: self.commit.as_deref().and_then(Commit::parse).ok_or_else(|| lacks("`X-Repo-Commit`"))?,
            checksum: checksum.ok_or_else(|| lacks("`ETag` that is the file's checksum"))?,
            size: self.size.and_then(|size| size.parse().ok()).ok_or_else(|| lacks("`Content-Length`"))?,
        })
    }
}
