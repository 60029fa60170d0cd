//! Asking an agent once a tick, so that a model's trouble costs that tick's answer and no more.

use crate::ros::{Level, Node, Reporter, Stopwatch, Wiring};
use anyhow::Result;
use gamma_back_ends::AgentKind;
use gamma_harness::{
    agent::AgentError,
    outage::{Answer, Outage},
};
use gamma_tasks::{pack::Pack, spec::AgentRole};
use gamma_world::window::Tick;
use std::time::{Duration, Instant};

const SKIPPED: &str = "the model is slower than a tick, so this one was not put to it";

pub struct Asking {
    role: AgentRole,
    stopwatch: Stopwatch,
    /// Only for a model.
    reporter: Option<Reporter>,
    outage: Outage,
    /// An agent's share of a tick. Only a model is ever passed over.
    allowance: Duration,
    last_took: Duration,
}

impl Asking {
    pub fn new<E: Send + 'static>(
        wiring: &mut Wiring<E>,
        role: AgentRole,
        kind: AgentKind,
        pack: &Pack,
    ) -> Result<Self> {
        let half_a_tick = Duration::from_secs_f64(pack.spec().tick.seconds / 2.0);
        Ok(Self {
            role,
            stopwatch: Stopwatch::new(wiring)?,
            reporter: kind.is_a_model().then(|| Reporter::new(&mut wiring.node)).transpose()?,
            outage: Outage::default(),
            allowance: if kind.is_a_model() { half_a_tick } else { Duration::MAX },
            last_took: Duration::ZERO,
        })
    }

    /// A slow model is not asked while windows wait, as their backlog would end the episode.
    pub fn ask<A: Answer, E>(
        &mut self,
        node: &Node<E>,
        tick: &Tick,
        is_behind: bool,
        ask: impl FnOnce() -> Result<A, AgentError>,
    ) -> Result<A> {
        if is_behind && self.last_took > self.allowance {
            self.report(node, Some(SKIPPED))?;
            return Ok(A::missing(tick, SKIPPED));
        }
        let began = Instant::now();
        let answer = self.stopwatch.time(self.role.name(), tick, ask);
        self.last_took = began.elapsed();
        let answer = self.outage.tolerate(tick, answer)?;
        let unreadable = answer.unreadable().map(|said| format!("\"{said:.200}\" is none of the pack's sentences"));
        self.outage.cause().inspect(|why| log::warn!("{why}"));
        self.report(node, self.outage.cause().or(unreadable.as_deref()))?;
        Ok(answer)
    }

    fn report<E>(&self, node: &Node<E>, trouble: Option<&str>) -> Result<()> {
        let Some(reporter) = &self.reporter else { return Ok(()) };
        let lasting = self.outage.lasting();
        let (level, message) = match (&lasting, trouble) {
            (Some(why), _) => (Level::Error, &**why),
            (None, Some(why)) => (Level::Warn, why),
            (None, None) => (Level::Ok, "it answers"),
        };
        reporter.publish(vec![reporter.status(&format!("{}'s model", self.role), level, message)])?;
        node.hold(lasting)
    }
}
