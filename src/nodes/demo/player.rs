//! The demo's stand-in for a robot and its operator: it sends the goal, plays the bag, and prints what the graph says.

use std::{collections::HashSet, path::Path, time::Duration};

use anyhow::{Context, Result};
use gamma_memory::{
    episode::{Directive, Episode, Health},
    harness::Verdicts,
    stamp::Stamp,
};
use gamma_storage::{bag::Bag, topics};
use r2r::{PublisherUntyped, gamma_ros::action::RunEpisode};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::Script;
use crate::{
    conductor::RUN_EPISODE,
    roles::memory_nodes,
    ros::{Delivery, Node, Start, from_r2r, to_time},
};

enum Event {
    Health(Health),
    Verdicts(Verdicts),
    Directive(Directive),
}

pub struct Player {
    /// Each topic's name and type.
    topics: Vec<(String, String)>,
    /// Each message's time, topic and bytes.
    messages: Vec<(Stamp, usize, Vec<u8>)>,
    rate: f64,
}

impl Player {
    pub fn load(path: &Path, rate: f64) -> Result<Self> {
        let bag = Bag::open(path)?;
        let (names, mut messages): (Vec<&str>, _) = (bag.topics().keys().map(String::as_str).collect(), vec![]);
        bag.read(&names, |record| {
            messages.extend(
                names.iter().position(|name| *name == record.topic).map(|at| (record.log_time, at, record.data.into())),
            );
            Ok(())
        })?;
        Ok(Self { topics: bag.topics().clone().into_iter().collect(), messages, rate })
    }

    /// `None` if it is interrupted.
    pub(super) async fn play(
        &self,
        start: Start,
        script: &Script,
        patience: Option<Duration>,
    ) -> Result<Option<Episode>> {
        let mut wiring = start.wire::<Event>()?;
        wiring.subscribe(&topics::HEALTH, Delivery::Volatile, Event::Health)?;
        wiring.subscribe(&topics::VERDICTS, Delivery::Ticks, Event::Verdicts)?;
        wiring.subscribe(&topics::SUBGOAL, Delivery::Ticks, Event::Directive)?;
        let mut advertise = |(name, ros_type): &(String, String)| {
            wiring.node.create_publisher_untyped(name.trim_start_matches('/'), ros_type, Delivery::Volatile.qos())
        };
        let publishers = self.topics.iter().map(&mut advertise).collect::<Result<Vec<_>, _>>()?;
        let client = wiring.node.create_action_client::<RunEpisode::Action>(RUN_EPISODE)?;
        let served = r2r::Node::is_available(&client)?;
        let mut node = wiring.start()?;

        let ready = timeout(patience.unwrap_or(Duration::MAX), await_graph(&mut node, &publishers)).await;
        if !ready.context("the nodes cannot hear each other; is the loopback interface up?")? {
            return Ok(None);
        }
        let first = self.messages.first().context("the bundled episode is empty")?.0;
        let execution_start = to_time(first + Duration::try_from_secs_f64(script.execution_start)?);
        let goal = RunEpisode::Goal { instruction: script.instruction.clone(), demonstration: true, execution_start };
        let episode = async {
            served.await?;
            let (_goal, result, _feedback) = client.send_goal_request(goal)?.await?;
            let (published, result) = tokio::join!(self.publish(&publishers, first), result);
            published.and_then(|()| from_r2r(&result?.1.episode))
        };
        tokio::select! {
            biased;
            () = narrate(&mut node, first) => Ok(None),
            episode = episode => episode.map(Some),
        }
    }

    async fn publish(&self, publishers: &[PublisherUntyped], first: Stamp) -> Result<()> {
        let began = Instant::now();
        for (time, topic, bytes) in &self.messages {
            sleep_until(began + Duration::try_from_secs_f64(time.seconds_since(first) / self.rate)?).await;
            publishers[*topic].publish_raw(bytes)?;
        }
        Ok(())
    }
}

/// False if it is interrupted.
async fn await_graph(node: &mut Node<Event>, publishers: &[PublisherUntyped]) -> bool {
    let mut silent: HashSet<&str> = memory_nodes().collect();
    while !silent.is_empty() || publishers.iter().any(|it| it.get_inter_process_subscription_count().unwrap_or(0) == 0)
    {
        match node.next().await {
            Some(Event::Health(health)) => drop(silent.remove(health.node.as_str())),
            Some(_) => {}
            None => return false,
        }
    }
    // A subscriber learns of a match a moment after its publisher does.
    sleep(Duration::from_millis(300)).await;
    true
}

async fn narrate(node: &mut Node<Event>, first: Stamp) {
    let mut told = String::new();
    while let Some(event) = node.next().await {
        match event {
            Event::Verdicts(Verdicts { tick, verdicts, .. }) => {
                verdicts.iter().for_each(|verdict| println!("{:5.1} s  {verdict}", tick.end.seconds_since(first)));
            }
            Event::Directive(directive) if directive.tick.end >= first && directive.to_string() != told => {
                told = directive.to_string();
                println!("{:5.1} s  => {told}", directive.tick.end.seconds_since(first));
            }
            Event::Directive(_) | Event::Health(_) => {}
        }
    }
}
