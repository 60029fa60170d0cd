//! A running node: its inbox and its heartbeat.

use std::{
    collections::HashSet,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::Result;
use gamma_episode::{Episode, Health};
use gamma_storage::{
    cdr::Message,
    setup::{Setting, Setup},
    topics,
};
use log::{Level, Record};
use tokio::sync::{mpsc, watch};

use super::{Delivery, Kind, Parameter, Publisher, Stop, Wiring, deafness::new_instance, shared_memory::PortWatch};

pub const JITTER: Parameter = Parameter {
    name: "jitter",
    kind: Kind::Seconds(0.0, 5.0),
    default: "0",
    description: "For tests: the longest random delay before each message that the node publishes.",
};

pub const JITTER_SEED: Parameter =
    Parameter { name: "jitter_seed", kind: Kind::Count(0, u32::MAX), default: "0", description: "Seeds those delays." };

const HEARTBEAT: Duration = Duration::from_secs(1);
/// When it is full the node stops taking messages, and its heartbeat stops with it.
const INBOX_EVENTS: usize = 512;

pub struct Node<E> {
    inbox: mpsc::Receiver<(Instant, E)>,
    started: Instant,
    now: Duration,
    health: watch::Sender<Health>,
    heartbeats: Publisher<Health>,
    setup: Setup,
    setups: Publisher<Setup>,
    jitter: (Duration, fastrand::Rng),
    stop: Stop,
    spinner: Option<JoinHandle<r2r::Node>>,
}

impl<E: Send + 'static> Wiring<E> {
    pub fn start(mut self) -> Result<Node<E>> {
        let heartbeats = self.advertise(&topics::HEALTH, Delivery::Volatile)?;
        let (setup, setups) = (self.setup.clone(), self.advertise(&topics::SETUP, Delivery::Latched)?);
        setups.send(&setup)?;
        let (health, latest) =
            watch::channel(Health { node: self.role.into(), instance: new_instance(), ..Health::default() });
        let from_spinner = heartbeats.duplicate();
        let silence = self.silence.clone();
        self.every(HEARTBEAT, move || {
            silence.beat();
            from_spinner.send(&*latest.borrow()).ok().and(None)
        });
        let mut ports = PortWatch::default();
        self.every(HEARTBEAT, move || {
            ports.close_replaced_ports();
            None
        });
        self.hear_peers()?;

        let seed = self
            .role
            .bytes()
            .fold(self.parameters.count(&JITTER_SEED).into(), |seed: u64, byte| seed.rotate_left(8) ^ u64::from(byte));
        let jitter = (self.parameters.duration(&JITTER), fastrand::Rng::with_seed(seed));
        let ((sender, inbox), stop, started) = (mpsc::channel(INBOX_EVENTS), self.stop.clone(), Instant::now());
        log::info!("ready");
        let spinner = Some(thread::spawn(move || self.spin(sender)));
        Ok(Node { inbox, started, now: Duration::ZERO, health, heartbeats, setup, setups, jitter, stop, spinner })
    }

    /// Each peer's first heartbeat is told on `/rosout`, as no tool can see what another process has discovered.
    /// Endpoints are announced in order and the heartbeats' come after a node's own, so those have been matched by then.
    fn hear_peers(&mut self) -> Result<()> {
        let heartbeats = self.node.subscribe_raw(topics::HEALTH.name, Health::TYPE, Delivery::Volatile.qos())?;
        let (silence, rosout, mut known) = (self.silence.clone(), self.rosout.clone(), HashSet::new());
        self.listen(heartbeats, move |bytes| {
            let peer = Health::from_cdr(&bytes).ok()?;
            silence.hear(peer.instance);
            if known.insert(peer.instance) {
                rosout
                    .publish(&Record::builder().level(Level::Debug).args(format_args!("hears {}", peer.node)).build());
            }
            None
        });
        Ok(())
    }
}

impl<E> Node<E> {
    /// `None` once the process is asked to stop and every event has been taken.
    pub async fn next(&mut self) -> Option<E> {
        let (came, event) = self.inbox.recv().await?;
        self.now = came.saturating_duration_since(self.started);
        Some(event)
    }

    /// When the last event came, on a steady clock.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The present, on that clock.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// How long the last event waited in the inbox.
    pub fn lag(&self) -> Duration {
        self.elapsed().saturating_sub(self.now)
    }

    pub async fn publish<M: Message>(&mut self, publisher: &Publisher<M>, message: &M) -> Result<()> {
        let (longest, rng) = &mut self.jitter;
        if !longest.is_zero() && !self.stop.is_requested() {
            tokio::time::sleep(longest.mul_f64(rng.f64())).await;
        }
        publisher.send(message)
    }

    /// Tells the record that this node now works with these models.
    pub fn record_models(&mut self, models: Vec<Setting>) -> Result<()> {
        self.setup.models = models;
        self.setups.send(&self.setup)
    }

    /// Tells the conductor that this node is ready for an episode's messages.
    pub fn acknowledge(&self, episode: &Episode) -> Result<()> {
        self.report(|health| {
            if health.episode != episode.id {
                health.episode.clone_from(&episode.id);
                health.fault.clear();
            }
            health.is_running = episode.is_running();
        })
    }

    /// Holds the arm for a full disk, until this is called with `None`.
    pub fn await_room(&self, cause: Option<&anyhow::Error>) -> Result<()> {
        self.hold(cause.map(|error| format!("the disk is full; make room. {error}")))
    }

    /// Holds the arm, until this is called with `None`.
    pub fn hold(&self, why: Option<String>) -> Result<()> {
        let why = why.unwrap_or_default();
        if !why.is_empty() && self.health.borrow().hold.is_empty() {
            log::error!("{why}");
        }
        self.report(|health| health.hold = why)
    }

    /// Ends the acknowledged episode. The node stays up for the next.
    pub fn fault(&self, error: &anyhow::Error) -> Result<()> {
        log::error!("{error:#}");
        self.report(|health| health.fault = format!("{error:#}").replace('\0', ""))
    }

    /// Stops spinning, and gives r2r's node, which knows the graph as it has been discovered.
    pub fn into_graph(mut self) -> Option<r2r::Node> {
        self.inbox.close();
        self.spinner.take()?.join().ok()
    }

    fn report(&self, change: impl FnOnce(&mut Health)) -> Result<()> {
        let mut health = self.health.borrow().clone();
        change(&mut health);
        if self.health.send_replace(health.clone()) == health { Ok(()) } else { self.heartbeats.send(&health) }
    }
}

impl<E> Drop for Node<E> {
    fn drop(&mut self) {
        self.inbox.close();
        self.spinner.take().map(JoinHandle::join);
    }
}
