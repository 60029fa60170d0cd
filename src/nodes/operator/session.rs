//! `gamma run`'s connection to the graph and to the terminal, which lasts for one episode or for a series.

use std::{future, mem, pin::pin};

use anyhow::Result;
use futures::{
    FutureExt, StreamExt,
    future::{Fuse, FusedFuture, LocalBoxFuture},
};
use gamma_episode::Episode;
use gamma_storage::{messages::ArmStatus, topics};
use gamma_text::terminal::say;
use r2r::{ActionClient, gamma_ros::action::RunEpisode};
use tokio::{
    sync::mpsc::{UnboundedReceiver, unbounded_channel},
    time::{Instant, sleep_until, timeout},
};

use super::{
    console::{Console, Event, Replies, typed_lines},
    service::{ANSWER_TIMEOUT, FIND_TIMEOUT, Pulse, SILENCE_TIMEOUT, not_found},
};
use crate::{
    conductor::RUN_EPISODE,
    ros::{Delivery, Node, Wiring},
};

/// Typed during an episode, it cancels that one, and a series goes on.
pub const ABORT: &str = "abort";

pub struct Session {
    node: Node<Event>,
    client: ActionClient<RunEpisode::Action>,
    pub console: Console,
    typed: UnboundedReceiver<String>,
    /// Ends with Ctrl-C.
    interrupted: Fuse<LocalBoxFuture<'static, ()>>,
    /// The executor's last status.
    pub arm: Option<ArmStatus>,
}

impl Session {
    pub fn start(mut wiring: Wiring<Event>, interrupted: impl Future<Output = ()> + 'static) -> Result<Self> {
        wiring.subscribe(&topics::BANK, Delivery::Volatile, Event::Bank)?;
        wiring.subscribe(&topics::DECISION, Delivery::Volatile, |it| Event::Decision(Box::new(it)))?;
        wiring.subscribe(&topics::SUBGOAL, Delivery::Volatile, Event::Directive)?;
        wiring.subscribe(&topics::EPISODE, Delivery::Latched, Event::Episode)?;
        wiring.subscribe(&topics::ARM, Delivery::Latched, Event::Arm)?;
        wiring.subscribe(&topics::HEALTH, Delivery::Volatile, Event::Health)?;
        wiring.subscribe(&topics::GATE, Delivery::Volatile, Event::Gate)?;
        Ok(Self {
            client: wiring.node.create_action_client(RUN_EPISODE)?,
            console: Console::new(&mut wiring.node)?,
            node: wiring.start()?,
            typed: typed_lines(),
            interrupted: interrupted.boxed_local().fuse(),
            arm: None,
        })
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.is_terminated()
    }

    pub async fn find_conductor(&mut self) -> Result<()> {
        let found = self.wait(timeout(FIND_TIMEOUT, r2r::Node::is_available(&self.client)?), None).await?;
        found.map_or(Ok(()), |found| Ok(found.map_err(|_| not_found("conductor"))??))
    }

    /// Awaits work between episodes. `None` after Ctrl-C. It fails if the work is a `worker`'s that is lost.
    ///
    /// The graph's news is taken meanwhile, as a node whose inbox is full hears no answer.
    pub async fn wait<T>(&mut self, work: impl Future<Output = T>, mut worker: Option<Pulse>) -> Result<Option<T>> {
        let mut work = pin!(work);
        while !self.is_interrupted() {
            let deadline = worker.as_ref().map(|pulse| pulse.deadline);
            tokio::select! {
                biased;
                () = &mut self.interrupted => {}
                Some(event) = self.node.next() => match (event, &mut worker) {
                    (Event::Arm(status), _) => self.arm = Some(status),
                    (Event::Health(health), Some(pulse)) => pulse.hear(&health)?,
                    _ => {}
                },
                done = &mut work => return Ok(Some(done)),
                () = until(deadline) => return worker.map_or(Ok(None), |pulse| Err(pulse.silence())),
            }
        }
        Ok(None)
    }

    /// The line that is typed next. `None` after Ctrl-C, and at the end of the input.
    pub async fn ask(&mut self, question: &str) -> Result<Option<String>> {
        // A key that was pressed twice, or while the arm moved, answers nothing.
        while self.typed.try_recv().is_ok() {}
        say(question);
        let mut typed = mem::replace(&mut self.typed, unbounded_channel().1);
        let line = self.wait(typed.recv(), None).await;
        self.typed = typed;
        Ok(line?.flatten().map(|line| line.trim().into()))
    }

    /// Runs one episode to its end, and shows it. Ctrl-C cancels it.
    pub async fn episode(&mut self, goal: RunEpisode::Goal) -> Result<Episode> {
        let has_demonstration = goal.demonstration;
        self.console.clear();
        let accepted = timeout(2 * SILENCE_TIMEOUT, self.client.send_goal_request(goal)?).await;
        let (goal, result, mut feedback) = accepted.map_err(|_| not_found("conductor"))??;
        if has_demonstration {
            say("Show the demonstration. When it is over and your hands are clear of the arm, press Enter.");
        }
        let mut result = pin!(result);
        let mut conductor = Pulse::of("conductor");
        let mut replies = Replies::new();
        let result = loop {
            tokio::select! {
                biased;
                () = &mut self.interrupted => drop(timeout(ANSWER_TIMEOUT, goal.cancel()?).await),
                Some(event) = self.node.next() => match event {
                    // A new conductor knows nothing of this goal, and its deputy may have died with the old one.
                    Event::Health(health) => conductor.hear(&health)?,
                    Event::Arm(status) => self.console.show(Event::Arm(self.arm.insert(status).clone())),
                    event => self.console.show(event),
                },
                result = &mut result => break result?.1,
                Some(line) = self.typed.recv() => {
                    if line.trim().eq_ignore_ascii_case(ABORT) {
                        drop(timeout(ANSWER_TIMEOUT, goal.cancel()?).await);
                    } else {
                        self.console.obey(line.trim(), has_demonstration, &mut replies).await?;
                    }
                }
                Some(refusal) = replies.next() => refusal?.iter().for_each(say),
                Some(_) = feedback.next() => {}
                () = sleep_until(conductor.deadline) => return Err(conductor.silence()),
            }
        };
        self.console.report(&result)
    }
}

async fn until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => future::pending().await,
    }
}
