//! Owning the episode: when it starts and ends, and when the arm must hold. `now` is on any steady clock.

mod backlog;
mod heartbeats;

use std::time::Duration;

use backlog::Backlog;
pub use backlog::Stage;
use heartbeats::Heartbeats;

use crate::{
    episode::{Directive, Episode, Execution, Health, Outcome},
    harness::Decision,
    step::Subgoal,
    window::{Notice, NoticeKind, Tick},
};

#[derive(Clone, Debug)]
pub struct Limits {
    /// The nodes without which no episode runs.
    pub required_nodes: Vec<String>,
    /// How long one of them may be silent.
    pub node_timeout: Duration,
    /// How old a subgoal's window may be.
    pub stale_after: Duration,
    /// How many windows may wait for their decision.
    pub max_backlog: usize,
    /// Whether a step stays in force until its executor has answered, as Baton's must.
    pub awaits_results: bool,
}

pub struct Conductor {
    limits: Limits,
    episode: Episode,
    began: Duration,
    directive: Directive,
    remaining: Vec<Subgoal>,
    heartbeats: Heartbeats,
    backlog: Backlog,
    /// When the directive's window came.
    directive_from: Duration,
    /// The step whose result is awaited.
    unanswered: Option<Subgoal>,
    /// Its result, if that was a failure, until the next decision.
    failure: Option<Notice>,
}

impl Conductor {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            episode: Episode::default(),
            began: Duration::ZERO,
            directive: Directive { hold: "no episode is running".into(), ..Directive::default() },
            remaining: vec![],
            heartbeats: Heartbeats::default(),
            backlog: Backlog::default(),
            directive_from: Duration::ZERO,
            unanswered: None,
            failure: None,
        }
    }

    pub fn episode(&self) -> &Episode {
        &self.episode
    }

    pub fn directive(&self) -> &Directive {
        &self.directive
    }

    /// The plan's steps after the directive's.
    pub fn remaining(&self) -> &[Subgoal] {
        &self.remaining
    }

    /// Whether every required node has heard of the episode, so that no frame from now on is lost.
    pub fn is_acknowledged(&self) -> bool {
        let knows = |node: &String| self.heartbeats.last(node).is_some_and(|health| health.episode == self.episode.id);
        self.limits.required_nodes.iter().all(knows)
    }

    /// Whether the first tick must wait. An executor that first hears of an episode after it takes itself for a respawn.
    pub fn awaits_the_executor(&self) -> bool {
        let is_unaware = self.heartbeats.executor(self.began).is_some_and(|health| health.episode != self.episode.id);
        is_unaware && self.episode.is_running() && self.episode.ticks == 0
    }

    pub fn begin(&mut self, episode: Episode, now: Duration) -> Result<(), String> {
        if self.episode.is_running() {
            return Err(format!("episode {} is still running; cancel it first", self.episode.id));
        }
        let tick = Tick { episode: episode.id.clone(), ..Tick::default() };
        self.directive = Directive { tick, hold: "waiting for the first frame".into(), ..Directive::default() };
        (self.episode, self.began, self.backlog) = (episode, now, Backlog::default());
        (self.unanswered, self.failure) = (None, None);
        Ok(())
    }

    pub fn start_execution(&mut self) -> Result<(), String> {
        if !self.episode.is_running() || self.episode.execution != Execution::OnRequest {
            return Err("no demonstration is waiting to be ended".into());
        }
        self.episode.execution = Execution::Requested;
        Ok(())
    }

    /// The operator says that the running step is done.
    pub fn confirm(&mut self) -> Result<(), String> {
        let subgoal =
            self.directive.subgoal.as_ref().filter(|_| self.episode.is_running()).ok_or("no step is under way")?;
        let (plan_step, text) = (subgoal.plan_step, subgoal.text.clone());
        self.handle_notice(Notice { kind: NoticeKind::OperatorConfirmed, plan_step, text, objects: vec![] });
        Ok(())
    }

    /// The operator names one of the doubt's candidates, counting from 1.
    pub fn answer(&mut self, number: u32) -> Result<(), String> {
        let doubt = self.directive.doubt.as_ref().filter(|_| self.episode.is_running()).ok_or("nothing is in doubt")?;
        let chosen = (number as usize).checked_sub(1).and_then(|index| doubt.candidates.get(index));
        let chosen = chosen.ok_or_else(|| format!("there is no candidate {number}: {doubt}"))?;
        let (text, objects) = (chosen.to_string(), vec![doubt.subject.clone(), chosen.clone()]);
        self.handle_notice(Notice { kind: NoticeKind::OperatorAnswered, plan_step: 0, text, objects });
        self.directive.doubt = None;
        Ok(())
    }

    pub fn handle_notice(&mut self, notice: Notice) {
        let is_a_result = matches!(notice.kind, NoticeKind::ExecutorSucceeded | NoticeKind::ExecutorFailed);
        if self.unanswered.take_if(|it| is_a_result && it.plan_step == notice.plan_step).is_some() {
            self.failure = Some(notice.clone()).filter(|it| it.kind == NoticeKind::ExecutorFailed);
        }
        if self.episode.is_running() {
            self.episode.notices.push(notice);
        }
    }

    pub fn handle_health(&mut self, health: Health, now: Duration) {
        if self.episode.id.is_empty() && health.is_running {
            // It is one that an earlier conductor began, and the other nodes wait to hear of its end.
            self.episode.id.clone_from(&health.episode);
            self.end(Outcome::Failed, "the conductor was restarted".into());
        }
        if health.episode == self.episode.id && !health.fault.is_empty() {
            self.end(Outcome::Failed, format!("{}: {}", health.node, health.fault));
        }
        let is_another = |last: &Health| last.instance != health.instance && last.episode == self.episode.id;
        if health.node == "grounding" && self.heartbeats.last(&health.node).is_some_and(is_another) {
            self.end(Outcome::Failed, "grounding was restarted or runs twice, so its tracks are lost".into());
        }
        self.heartbeats.hear(health, now);
    }

    pub fn handle_window(&mut self, tick: &Tick, now: Duration) {
        if self.is_ours(tick) {
            self.backlog.add(tick.seq, self.episode.ticks, now);
        }
    }

    /// A tick has reached `stage`.
    pub fn handle_progress(&mut self, tick: &Tick, stage: Stage) {
        if self.is_ours(tick) {
            self.backlog.reach(tick.seq, stage);
        }
    }

    pub fn handle_decision(&mut self, decision: &Decision, now: Duration) {
        let tick = &decision.tick;
        if !self.is_ours(tick) || tick.seq < self.episode.ticks {
            return;
        }
        self.directive_from = self.backlog.decide(tick.seq).unwrap_or(now);
        self.episode.ticks = tick.seq + 1;

        self.directive = decision.into();
        // Such a step cannot be tried again, and the hand may be stuck where the next would drag it.
        let is_passed = |failure: &Notice| decision.subgoal.as_ref().is_some_and(|it| it.plan_step > failure.plan_step);
        if let Some(Notice { plan_step, text, .. }) = self.failure.take().filter(is_passed) {
            return self.end(
                Outcome::Failed,
                format!("the bank shows step {plan_step} completed, but its skill failed: {text}"),
            );
        }
        // A hold for want of the next step's object must not stop the hand that hides it.
        let is_held = decision.doubt.is_some() || decision.state.attempt.is_some() && !decision.hold.is_empty();
        match (&self.unanswered, decision.ending()) {
            (Some(_), Some((Outcome::Completed, _)) | None) if is_held => {}
            (Some(subgoal), Some((Outcome::Completed, _)) | None) => {
                self.directive =
                    Directive { tick: tick.clone(), subgoal: Some(subgoal.clone()), ..Directive::default() };
            }
            (_, Some((outcome, reason))) => return self.end(outcome, reason),
            (None, None) => {
                self.remaining.clone_from(&decision.remaining);
                self.unanswered = self.directive.subgoal.clone().filter(|_| self.limits.awaits_results);
                self.directive.next.take_if(|_| self.limits.awaits_results);
            }
        }
        self.handle_timeout(now);
    }

    pub fn handle_timeout(&mut self, now: Duration) {
        if !self.episode.is_running() {
            return;
        }
        let Limits { node_timeout, stale_after, max_backlog, .. } = &self.limits;
        let (hindrance, awaited) = (self.heartbeats.hindrance(now), self.backlog.awaited());
        if let Some(node) = self.heartbeats.silent(&self.limits, self.began, now) {
            self.end(
                Outcome::Failed,
                format!(
                    "the {node} node has been silent for {node_timeout:?}; is it running, and has it said `ready`?"
                ),
            );
        } else if self.backlog.windows() > *max_backlog {
            let cause = hindrance.map_or(String::new(), |why| format!(" ({why})"));
            self.end(Outcome::Failed, format!("the {awaited} is over {max_backlog} windows behind{cause}"));
        } else if let Some(why) = hindrance {
            self.hold(why);
        } else if self.directive.subgoal.is_some() && now.saturating_sub(self.directive_from) > *stale_after {
            let cause = if self.backlog.windows() == 0 { "camera".into() } else { awaited.to_string() };
            self.hold(format!("the subgoal is over {stale_after:?} old; waiting for the {cause}"));
        }
    }

    pub fn end(&mut self, outcome: Outcome, reason: String) {
        if !self.episode.is_running() {
            return;
        }
        if outcome != Outcome::Completed {
            self.hold(format!("{}: {reason}", Directive::ENDED));
        }
        (self.episode.outcome, self.episode.reason) = (outcome, reason);
    }

    fn hold(&mut self, why: String) {
        self.directive = Directive { tick: self.directive.tick.clone(), hold: why, ..Directive::default() };
    }

    fn is_ours(&self, tick: &Tick) -> bool {
        self.episode.is_running() && tick.episode == self.episode.id
    }
}
