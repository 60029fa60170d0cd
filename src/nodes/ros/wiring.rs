//! Connecting a node, and the thread that spins it.
//!
//! Every r2r stream hides a queue of ten that drops the newest message. Draining them all after each spin loses none.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures::{FutureExt, Stream, StreamExt};
use gamma_storage::{
    cdr::Message,
    setup::Setup,
    topics::{self, Topic},
};
use r2r::{QosProfile, ServiceRequest, WrappedServiceTypeSupport};
use tokio::sync::mpsc;

use super::{
    Arguments, Delivery, Parameter, Parameters, Publisher, Stop,
    deafness::{DEAF, Silence},
    followed::{self, Events, Followed, Offer, Wrap},
    logging::Rosout,
    stop::exit_at_once,
};

/// How long a new publisher on a followed topic may go unnoticed.
const LOOK: Duration = Duration::from_millis(90);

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
        let (setup, (silence, streams, timers, followed)) =
            (Setup::new(role, parameters.settings()), Default::default());
        let mut wiring =
            Wiring { node, role, parameters, setup, remaps, rosout, stop, silence, streams, timers, followed };
        wiring.serve_parameters()?;
        Ok(wiring)
    }
}

struct Timer<E> {
    period: Duration,
    due: Instant,
    fire: Box<dyn FnMut() -> Option<E> + Send>,
}

pub struct Wiring<E> {
    pub node: r2r::Node,
    pub(super) role: &'static str,
    pub parameters: Parameters,
    /// Published as the node starts, for the record.
    pub setup: Setup,
    remaps: Vec<(String, String)>,
    pub(super) rosout: Rosout,
    pub(super) stop: Stop,
    pub(super) silence: Silence,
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

    pub fn listen<T>(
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
        found: impl Fn(&Offer) -> (E, Option<Wrap<E>>) + Send + 'static,
    ) -> Result<()> {
        self.followed.push(Followed::new(topic, self.full_name(topic)?, depth, Box::new(found)));
        Ok(())
    }

    /// The name by which the graph knows a topic.
    pub fn full_name(&self, topic: &str) -> Result<String> {
        followed::full_name(topic, &self.node.namespace()?, &self.remaps)
    }

    fn exit_if_deaf(&self) {
        let is_deaf =
            self.full_name(topics::HEALTH.name).and_then(|topic| self.silence.poll_deafness(&self.node, &topic));
        if is_deaf.unwrap_or(false) {
            log::error!("it hears none of the nodes that run beside it, and ends so as to be started again");
            exit_at_once(DEAF);
        }
    }

    /// Spins until a stop is requested or the inbox is dropped. Gives the node back, as its publishers die with it.
    pub(super) fn spin(mut self, inbox: mpsc::Sender<(Instant, E)>) -> r2r::Node {
        self.rosout.clone().claim_this_thread();
        let mut looked = Instant::now() - LOOK;
        while !self.stop.is_requested() && !inbox.is_closed() {
            let mut events = vec![];
            if looked.elapsed() >= LOOK {
                looked = Instant::now();
                self.exit_if_deaf();
                for followed in &mut self.followed {
                    events.extend(
                        followed.look(&mut self.node).inspect_err(|error| log::warn!("{error:#}")).ok().flatten(),
                    );
                }
            }
            // The heartbeat is a timer, so a stop request waits for one beat at most.
            let next_timer = self.timers.iter().map(|timer| timer.due).min();
            self.node.spin_once(match next_timer {
                Some(due) if events.is_empty() => due.saturating_duration_since(Instant::now()),
                _ => Duration::ZERO,
            });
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
