//! Connecting a node, and the thread that spins it.
//!
//! Every r2r stream hides a queue of ten that drops the newest message. Draining them all after each spin loses none.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::{FutureExt, Stream, StreamExt, stream::BoxStream};
use gamma_memory::setup::Setup;
use gamma_storage::{cdr::Message, topics::Topic};
use r2r::{QosProfile, ServiceRequest, WrappedServiceTypeSupport, qos::ReliabilityPolicy};
use tokio::sync::mpsc;

use super::{Arguments, Parameter, Parameters, Publisher, Stop, logging::Rosout};

/// How long a new publisher on a followed topic may go unnoticed.
const LOOK: Duration = Duration::from_millis(90);

#[derive(Clone, Copy)]
pub enum Delivery {
    /// Every message, to those who join late too.
    Ticks,
    /// The last message, to those who join late too.
    Latched,
    /// Only to those who are listening.
    Volatile,
    /// The same, and one that is lost is not worth sending again once there is a newer.
    Newest,
}

impl Delivery {
    pub fn qos(self) -> QosProfile {
        match self {
            Self::Ticks => QosProfile::default().reliable().transient_local().keep_last(128),
            Self::Latched => QosProfile::default().reliable().transient_local().keep_last(1),
            Self::Volatile => QosProfile::default().reliable().volatile().keep_last(128),
            Self::Newest => QosProfile::default().reliable().volatile().keep_last(1),
        }
    }
}

/// A node that has its name and its parameters, and no connection yet.
pub struct Start {
    node: r2r::Node,
    role: &'static str,
    pub parameters: Parameters,
    remaps: Vec<(String, String)>,
    rosout: Rosout,
    stop: Stop,
}

impl Start {
    /// For a load that may take minutes, and that a signal need not wait for.
    pub fn load<T>(&self, work: impl FnOnce() -> T) -> T {
        self.stop.unawaited(work)
    }

    pub fn new(
        context: r2r::Context,
        role: &'static str,
        namespace: &str,
        declared: &[&'static Parameter],
        arguments: &Arguments,
        stop: Stop,
    ) -> Result<Self> {
        let mut node = r2r::Node::create(context, role, namespace)?;
        let parameters = Parameters::resolve(declared, arguments, &node.fully_qualified_name()?)?;
        let rosout = Rosout::new(&mut node)?;
        rosout.clone().claim_this_thread();
        Ok(Self { node, role, parameters, remaps: arguments.remaps.clone(), rosout, stop })
    }

    /// Everything that the node hears becomes an `E` in its one inbox.
    pub fn wire<E: Send + 'static>(self) -> Result<Wiring<E>> {
        let Self { node, role, parameters, remaps, rosout, stop } = self;
        let (setup, (streams, timers, followed)) = (Setup::new(role, parameters.settings()), Default::default());
        let mut wiring = Wiring { node, role, parameters, setup, remaps, rosout, stop, streams, timers, followed };
        wiring.serve_parameters()?;
        Ok(wiring)
    }
}

type Events<E> = BoxStream<'static, Option<E>>;

struct Timer<E> {
    period: Duration,
    due: Instant,
    fire: Box<dyn FnMut() -> Option<E> + Send>,
}

/// A topic of someone else's, whose type and reliability are learnt from its publishers.
struct Followed<E> {
    topic: String,
    full_name: String,
    found: Found<E>,
    depth: usize,
    shape: Option<(String, bool)>,
    events: Option<Events<E>>,
}

/// Given a topic's type and whether it is reliable, what announces it and what wraps its messages.
type Found<E> = Box<dyn Fn(&str, bool) -> (E, Option<Wrap<E>>) + Send>;
pub type Wrap<E> = Box<dyn Fn(Vec<u8>) -> E + Send>;

pub struct Wiring<E> {
    pub node: r2r::Node,
    pub(super) role: &'static str,
    pub parameters: Parameters,
    /// Published as the node starts, for the record.
    pub setup: Setup,
    remaps: Vec<(String, String)>,
    rosout: Rosout,
    pub(super) stop: Stop,
    streams: Vec<Events<E>>,
    timers: Vec<Timer<E>>,
    followed: Vec<Followed<E>>,
}

impl<E: Send + 'static> Wiring<E> {
    pub fn advertise<M: Message>(&mut self, topic: &Topic<M>, delivery: Delivery) -> Result<Publisher<M>> {
        self.advertise_as(topic.name, delivery)
    }

    pub fn advertise_as<M: Message>(&mut self, name: &str, delivery: Delivery) -> Result<Publisher<M>> {
        Ok(Publisher::new(self.node.create_publisher_untyped(name, M::TYPE, delivery.qos())?))
    }

    pub fn subscribe<M: Message>(
        &mut self,
        topic: &Topic<M>,
        delivery: Delivery,
        event: impl Fn(M) -> E + Send + 'static,
    ) -> Result<()> {
        let (name, messages) = (topic.name, self.node.subscribe_raw(topic.name, M::TYPE, delivery.qos())?);
        self.listen(messages, move |bytes| {
            M::from_cdr(&bytes)
                .inspect_err(|error| log::warn!("a message on {name} is ignored: {error:#}"))
                .ok()
                .map(&event)
        });
        Ok(())
    }

    pub fn serve<S: WrappedServiceTypeSupport + 'static>(
        &mut self,
        name: &str,
        event: impl FnMut(ServiceRequest<S>) -> Option<E> + Send + 'static,
    ) -> Result<()> {
        let requests = self.node.create_service::<S>(name, QosProfile::services_default())?;
        self.listen(requests, event);
        Ok(())
    }

    fn listen<T>(
        &mut self,
        stream: impl Stream<Item = T> + Send + 'static,
        event: impl FnMut(T) -> Option<E> + Send + 'static,
    ) {
        self.streams.push(stream.map(event).boxed());
    }

    /// Timers pass through the inbox too, so a time-out never overtakes the message that it waits for.
    pub fn every(&mut self, period: Duration, fire: impl FnMut() -> Option<E> + Send + 'static) {
        self.timers.push(Timer { period, due: Instant::now(), fire: Box::new(fire) });
    }

    /// Subscribes once the topic has a publisher, and reliably only if every publisher is, or it would get nothing.
    pub fn follow(
        &mut self,
        topic: &str,
        depth: usize,
        found: impl Fn(&str, bool) -> (E, Option<Wrap<E>>) + Send + 'static,
    ) -> Result<()> {
        let namespace = self.node.namespace()?;
        let full = |name: &str| {
            if name.starts_with('/') { name.into() } else { format!("{}/{name}", namespace.trim_end_matches('/')) }
        };
        let remapped = self.remaps.iter().find(|(from, _)| full(from) == full(topic));
        let full_name = full(remapped.map_or(topic, |(_, to)| to));
        let is_token = |part: &str| {
            part.starts_with(|c: char| !c.is_ascii_digit())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        anyhow::ensure!(
            full_name[1..].split('/').all(is_token),
            "`{topic}` is no topic name; use letters, digits, `_` and `/`"
        );
        self.followed.push(Followed {
            topic: topic.into(),
            full_name,
            found: Box::new(found),
            depth,
            shape: None,
            events: None,
        });
        Ok(())
    }

    /// Spins until a stop is requested or the inbox is dropped. Gives the node back, as its publishers die with it.
    pub(super) fn spin(mut self, inbox: mpsc::Sender<(Instant, E)>) -> r2r::Node {
        self.rosout.clone().claim_this_thread();
        let mut looked = Instant::now() - LOOK;
        while !self.stop.is_requested() && !inbox.is_closed() {
            let mut events = vec![];
            if looked.elapsed() >= LOOK {
                looked = Instant::now();
                for followed in &mut self.followed {
                    events.extend(
                        followed.look(&mut self.node).inspect_err(|error| log::warn!("{error:#}")).ok().flatten(),
                    );
                }
            }
            // The heartbeat is a timer, so a stop request waits for one beat at most.
            let next_timer = self.timers.iter().map(|timer| timer.due).min().filter(|_| events.is_empty());
            self.node.spin_once(next_timer.map_or(Duration::ZERO, |due| due.saturating_duration_since(Instant::now())));
            for stream in self.streams.iter_mut().chain(self.followed.iter_mut().filter_map(|it| it.events.as_mut())) {
                while let Some(Some(event)) = stream.next().now_or_never() {
                    events.extend(event);
                }
            }
            let now = Instant::now();
            for timer in self.timers.iter_mut().filter(|timer| timer.due <= now) {
                timer.due = now + timer.period;
                events.extend((timer.fire)());
            }
            events.into_iter().for_each(|event| drop(inbox.blocking_send((now, event))));
        }
        self.node
    }
}

impl<E: Send + 'static> Followed<E> {
    fn look(&mut self, node: &mut r2r::Node) -> Result<Option<E>> {
        let publishers = node.get_publishers_info_by_topic(&self.full_name, false)?;
        let Some(first) = publishers.first() else { return Ok(None) };
        let is_reliable = publishers.iter().all(|it| it.qos_profile.reliability == ReliabilityPolicy::Reliable);
        // A best-effort subscription hears both kinds, so it is never traded for a reliable one.
        if self
            .shape
            .as_ref()
            .is_some_and(|(ros_type, was_reliable)| *ros_type == first.topic_type && (is_reliable || !was_reliable))
        {
            return Ok(None);
        }
        self.shape = Some((first.topic_type.clone(), is_reliable));
        let (announcement, wrap) = (self.found)(&first.topic_type, is_reliable);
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
