//! A stand-in for a robot and its operator: it sends the goal, plays a bag, and prints what the graph says.
//!
//! `ros2 bag play` would send recorded commands to a live controller, and cannot wait for the goal to be accepted.

mod tape;

use std::{cell::Cell, collections::HashSet, pin::pin, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use gamma_episode::{Directive, Episode, Health};
use gamma_harness::verdict::Verdicts;
use gamma_storage::{cdr::Message, messages::Header, topics};
use gamma_text::terminal::{remark, say};
use gamma_world::{perception::CameraClock, sampling::TickSpec, stamp::Stamp};
use r2r::{
    PublisherUntyped, QosProfile,
    gamma_ros::action::{ExecuteSubgoal, RunEpisode},
    rosgraph_msgs::msg::Clock,
};
pub use tape::Tape;
use tape::Track;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{
    conductor::{HAS_EXECUTOR, RUN_EPISODE},
    executor::EXECUTE_SUBGOAL,
    roles::memory_nodes,
    ros::{Delivery, Node, Start, from_r2r, to_time},
};

/// A window that ends this close to the last frame is the bag's last.
const LAST_WINDOW: Duration = Duration::from_millis(100);
/// How long the graph's last directive may come after the goal's result, as they travel apart.
const LAST_WORD: Duration = Duration::from_secs(2);
/// How long a graph that is up may take to find the played topics.
const DISCOVERY: Duration = Duration::from_secs(10);

enum Event {
    Health(Health),
    /// The digest of the graph's pack, from one of its windows.
    Pack(String),
    Verdicts(Verdicts),
    Directive(Box<Directive>),
}

/// How far the graph's directives have come.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// The end of the last tick.
    decided: Option<Stamp>,
    ticks: u32,
}

pub struct Player {
    pub tape: Tape,
    pub instruction: String,
    pub execution_start: Stamp,
    pub rate: f64,
    /// Whether to publish the bag's time on `/clock`.
    pub keeps_time: bool,
    /// For the graph to come up.
    pub patience: Option<Duration>,
}

impl Player {
    pub fn check_rate(rate: f64) -> Result<f64> {
        ensure!((0.2..=10.0).contains(&rate), "--rate is {rate}; give 0.2 to 10");
        Ok(rate)
    }

    /// `None` if it is interrupted.
    pub async fn play(self, start: Start) -> Result<Option<Episode>> {
        let mut wiring = start.wire::<Event>()?;
        wiring.subscribe(&topics::HEALTH, Delivery::Volatile, Event::Health)?;
        wiring.subscribe(&topics::WINDOW, Delivery::Volatile, |window| Event::Pack(window.pack_digest))?;
        wiring.subscribe(&topics::VERDICTS, Delivery::Volatile, Event::Verdicts)?;
        wiring.subscribe(&topics::SUBGOAL, Delivery::Volatile, |it| Event::Directive(Box::new(it)))?;
        let mut publishers = vec![];
        for track in &self.tape.tracks {
            let qos = match &*track.topic {
                name if name == topics::DESCRIPTION.name => Delivery::Latched.qos(),
                name if name == topics::RECORDED_TF_STATIC.name => Delivery::Ticks.qos(),
                _ => Delivery::Volatile.qos(),
            };
            let publisher = wiring.node.create_publisher_untyped(&track.topic, &track.ros_type, qos);
            publishers.push(publisher.with_context(|| format!("cannot publish a {}", track.ros_type))?);
        }
        let clock =
            self.keeps_time.then(|| wiring.node.create_publisher("/clock", QosProfile::default())).transpose()?;
        let client = wiring.node.create_action_client::<RunEpisode::Action>(RUN_EPISODE)?;
        let executor = wiring.node.create_action_client::<ExecuteSubgoal::Action>(EXECUTE_SUBGOAL)?;
        let (served, mut has_executor) = (r2r::Node::is_available(&client)?, pin!(r2r::Node::is_available(&executor)?));
        let mut node = wiring.start()?;

        let inputs = publishers.iter().zip(&self.tape.tracks).filter(|(_, track)| track.is_input);
        // The conductor refuses too, and its word is the safe one. This one does not wait for the other nodes.
        let ready = tokio::select! {
            _ = &mut has_executor => bail!(HAS_EXECUTOR),
            ready = timeout(self.patience.unwrap_or(Duration::MAX), await_graph(&mut node, inputs.collect())) => ready,
        };
        if !ready.context("not every node is heard, or reads the played topics; check the namespace and the network")? {
            return Ok(None);
        }
        let (first, progress) = (self.tape.first_image, Cell::new(Progress::default()));
        let recorded_pack = self.tape.pack_digest.clone();
        let execution_start = to_time(self.execution_start);
        let goal = RunEpisode::Goal {
            stays_open: false,
            tags: vec![],
            instruction: self.instruction.clone(),
            demonstration: false,
            execution_start,
            is_recording: true,
        };
        let episode = async {
            served.await?;
            let (goal, result, _feedback) = client.send_goal_request(goal)?.await?;
            let play_out = async {
                let last_frame = self.publish(&publishers, clock.as_ref()).await;
                while last_frame
                    .as_ref()
                    .is_ok_and(|last| progress.get().decided.is_none_or(|decided| decided + LAST_WINDOW < *last))
                {
                    sleep(LAST_WINDOW).await;
                }
                let _ = goal.cancel()?.await;
                last_frame?;
                std::future::pending().await
            };
            let episode: Episode = tokio::select! {
                result = result => from_r2r(&result?.1.episode),
                failure = play_out => failure,
            }?;
            let deadline = Instant::now() + LAST_WORD;
            while progress.get().ticks < episode.ticks && Instant::now() < deadline {
                sleep(LAST_WINDOW).await;
            }
            Ok(episode)
        };
        tokio::select! {
            biased;
            _ = has_executor => bail!(HAS_EXECUTOR),
            () = narrate(&mut node, first, recorded_pack, &progress) => Ok(None),
            episode = episode => episode.map(Some),
        }
    }

    /// Gives the last frame's stamp.
    async fn publish(self, publishers: &[PublisherUntyped], clock: Option<&r2r::Publisher<Clock>>) -> Result<Stamp> {
        let (began, mut first, mut last_frame) = (Instant::now(), None, self.tape.first_image);
        let mut stamps = CameraClock::new(TickSpec::default().stride());
        let mut messages = self.tape.unwind();
        while let Some(message) = messages.recv().await.transpose()? {
            let seconds = message.log_time.seconds_since(*first.get_or_insert(message.log_time));
            sleep_until(began + Duration::try_from_secs_f64(seconds.max(0.0) / self.rate)?).await;
            clock.map(|clock| clock.publish(&Clock { clock: to_time(message.log_time) })).transpose()?;
            publishers[message.track].publish_raw(&message.bytes)?;
            if message.track == 0
                && let Ok(header) = Header::from_cdr(&message.bytes)
            {
                // A clock that jumps ends the episode, and grounding says so.
                let believed = stamps.handle(header.stamp, ()).unwrap_or_default();
                last_frame = believed.last().map_or(last_frame, |(stamp, ())| *stamp);
            }
        }
        Ok(last_frame)
    }
}

/// False if it is interrupted.
async fn await_graph(node: &mut Node<Event>, inputs: Vec<(&PublisherUntyped, &Track)>) -> bool {
    let mut silent: HashSet<&str> = memory_nodes().collect();
    while !silent.is_empty() {
        match node.next().await {
            Some(Event::Health(health)) => drop(silent.remove(health.node.as_str())),
            Some(_) => {}
            None => return false,
        }
    }
    let mut remark_at = Some(Instant::now() + DISCOVERY);
    while let Some((_, unread)) =
        inputs.iter().find(|(publisher, _)| publisher.get_inter_process_subscription_count().unwrap_or(0) == 0)
    {
        if remark_at.take_if(|at| *at <= Instant::now()).is_some() {
            let topic = &unread.topic;
            remark(format_args!("No node reads `{topic}` yet. `replay.launch.py` starts a graph that does."));
        }
        if node.next().await.is_none() {
            return false;
        }
    }
    // A subscriber learns of a match a moment after its publisher does.
    sleep(Duration::from_millis(300)).await;
    true
}

async fn narrate(node: &mut Node<Event>, first: Stamp, mut recorded_pack: Option<String>, progress: &Cell<Progress>) {
    let mut told = String::new();
    while let Some(event) = node.next().await {
        match event {
            Event::Pack(digest) => {
                if recorded_pack.take().is_some_and(|recorded| recorded != digest) {
                    remark("The graph's pack differs from the one that the run had, so this replay is a what-if.");
                }
            }
            Event::Verdicts(Verdicts { tick, verdicts, .. }) => {
                verdicts
                    .iter()
                    .for_each(|verdict| say(format_args!("{:5.1} s  {verdict}", tick.end.seconds_since(first))));
            }
            Event::Directive(directive) if directive.tick.end >= first => {
                progress
                    .set(Progress { decided: Some(directive.tick.end), ticks: directive.tick.seq.saturating_add(1) });
                if directive.to_string() != std::mem::replace(&mut told, directive.to_string()) {
                    say(format_args!("{:5.1} s  => {told}", directive.tick.end.seconds_since(first)));
                }
            }
            Event::Directive(_) | Event::Health(_) => {}
        }
    }
}
