//! A topic of someone else's, whose type and reliability are learnt from its publishers.

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream::BoxStream};
use r2r::{QosProfile, qos::ReliabilityPolicy};

pub type Events<E> = BoxStream<'static, Option<E>>;

/// What a topic's publishers have on it.
#[derive(Clone)]
pub struct Offer {
    pub ros_type: String,
    /// Whether all of them are.
    pub is_reliable: bool,
}

/// Given an offer, what announces it and what wraps its messages.
type Found<E> = Box<dyn Fn(&Offer) -> (E, Option<Wrap<E>>) + Send>;
pub type Wrap<E> = Box<dyn Fn(Vec<u8>) -> E + Send>;

pub struct Followed<E> {
    topic: String,
    full_name: String,
    found: Found<E>,
    depth: usize,
    last: Option<Offer>,
    pub events: Option<Events<E>>,
}

impl<E: Send + 'static> Followed<E> {
    pub fn new(topic: &str, full_name: String, depth: usize, found: Found<E>) -> Self {
        Self { topic: topic.into(), full_name, found, depth, last: None, events: None }
    }

    /// Subscribes anew if its publishers have changed, and gives the announcement of that.
    pub fn look(&mut self, node: &mut r2r::Node) -> Result<Option<E>> {
        let publishers = node.get_publishers_info_by_topic(&self.full_name, false)?;
        let Some(first) = publishers.first() else { return Ok(None) };
        let is_reliable = publishers.iter().all(|it| it.qos_profile.reliability == ReliabilityPolicy::Reliable);
        // A best-effort subscription hears both kinds, so it is never traded for a reliable one.
        if self
            .last
            .as_ref()
            .is_some_and(|last| last.ros_type == first.topic_type && (is_reliable || !last.is_reliable))
        {
            return Ok(None);
        }
        let offer = self.last.insert(Offer { ros_type: first.topic_type.clone(), is_reliable });
        let (announcement, wrap) = (self.found)(offer);
        if let Some(wrap) = wrap {
            let qos = QosProfile::default().keep_last(self.depth);
            let qos = if is_reliable { qos.reliable() } else { qos.best_effort() };
            let messages = node
                .subscribe_raw(&self.topic, &first.topic_type, qos)
                .with_context(|| format!("cannot subscribe to {}", self.full_name))?;
            self.events = Some(messages.map(move |bytes| Some(wrap(bytes))).boxed());
            log::info!(
                "reading {} ({}, {})",
                self.full_name,
                first.topic_type,
                if is_reliable { "reliable" } else { "best effort" }
            );
        }
        Ok(Some(announcement))
    }
}

/// The name by which the graph knows a topic. r2r remaps only as it subscribes.
pub fn full_name(topic: &str, namespace: &str, remaps: &[(String, String)]) -> Result<String> {
    let full = |name: &str| {
        if name.starts_with('/') { name.into() } else { format!("{}/{name}", namespace.trim_end_matches('/')) }
    };
    let remapped = remaps.iter().find(|(from, _)| full(from) == full(topic));
    let full_name = full(remapped.map_or(topic, |(_, to)| to));
    let is_token = |part: &str| {
        part.starts_with(|c: char| !c.is_ascii_digit()) && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    ensure!(full_name[1..].split('/').all(is_token), "`{topic}` is no topic name; use letters, digits, `_` and `/`");
    Ok(full_name)
}
