//! Owning the episode: when it starts and ends, and when the arm must hold. `now` is on any steady clock.

use crate::{
    backlog::{Backlog, Stage},
    directive::{Directive, HoldCause},
    episode::{Episode, Execution, Outcome},
    health::Health,
    heartbeats::Heartbeats,
    limits::Limits,
};
use gamma_bank::{event::Event, line::BankLine, step::Subgoal};
use gamma_harness::decision::Decision;
use gamma_world::window::{Notice, NoticeKind, Tick};
use std::{sync::Arc, time::Duration};

pub struct Conductor {
    limits: Limits,
    episode: Episode,
    began: Duration,
    directive: Directive,
    remaining: Arc<[Subgoal]>,
    heartbeats: Heartbeats,
    backlog: Backlog,
    /// When the directive's window came.
    directive_from: Duration,
    /// The step whose result is awaited.
    unanswered: Option<Subgoal>,
    /// That step's result, if it was a failure, until the next decision.
    failure: Option<Notice>,
    /// The step that the harness is judging, even while the arm holds.
    judged: Option<Subgoal>,
    /// Whether a finished task leaves the episode open for the next instruction.
    stays_open: bool,
    /// The finish's directive and its reason, while the episode is left open after it.
    finish: Option<(Directive, String)>,
    /// How many of the operator's sayings have no line in the bank yet. The episode does not end before they have.
    unheard: usize,
}

impl Conductor {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            episode: Episode::default(),
            began: Duration::ZERO,
            directive: Directive::holding(Tick::default(), HoldCause::NoEpisode, "no episode is running"),
            remaining: Arc::default(),
            heartbeats: Heartbeats::default(),
            backlog: Backlog::default(),
            directive_from: Duration::ZERO,
            unanswered: None,
            failure: None,
            judged: None,
            stays_open: false,
            finish: None,
            unheard: 0,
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

    /// Whether every required node has heard of the episode, so that no frame from now on is lost. So must a recorder
    /// that is alive: one that first hears of an episode after its end takes it for an old one, and writes no bag.
    pub fn is_acknowledged(&self, now: Duration) -> bool {
        let knows = |health: &Health| health.episode == self.episode.id;
        self.limits.required_nodes.iter().all(|node| self.heartbeats.last(node).is_some_and(knows))
            && self.heartbeats.living("recorder", now).is_none_or(knows)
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
        self.directive = Directive::holding(tick, HoldCause::Starting, "waiting for the first frame");
        self.episode = episode;
        self.began = now;
        self.backlog = Backlog::default();
        self.unanswered = None;
        self.failure = None;
        self.judged = None;
        self.stays_open = false;
        self.finish = None;
        self.unheard = 0;
        Ok(())
    }

    /// From now on, a finished task does not end the episode. [`Self::conclude`] does.
    pub fn stay_open(&mut self) {
        self.stays_open = true;
    }

    /// The operator has no more to ask.
    pub fn conclude(&mut self) -> Result<(), String> {
        if !self.episode.is_running() {
            return Err("no episode is running".into());
        }
        self.stays_open = false;
        if self.unheard == 0
            && let Some((directive, finish)) = self.finish.take()
        {
            self.directive = directive;
            self.end(Outcome::Completed, finish);
        }
        Ok(())
    }

    /// A correction, the next instruction or a question. It goes into the next window.
    pub fn say(&mut self, words: &str) -> Result<(), String> {
        if !self.episode.is_running() {
            return Err("no episode is running".into());
        }
        self.unheard += 1;
        self.handle_notice(Notice::saying(words));
        Ok(())
    }

    /// A tick's new lines, before its decision.
    pub fn handle_lines(&mut self, lines: &[BankLine]) {
        for event in lines.iter().map(|line| &line.entry.event).filter(|event| event.is_a_saying()) {
            self.unheard = self.unheard.saturating_sub(1);
            // The executor's step is no longer wanted, whatever its result.
            if matches!(event, Event::Redirected { .. }) {
                self.unanswered = None;
                self.failure = None;
            }
        }
    }

    pub fn start_execution(&mut self) -> Result<(), String> {
        if !self.episode.is_running() || self.episode.execution != Execution::OnRequest {
            return Err("no demonstration is waiting to be ended".into());
        }
        self.episode.execution = Execution::Requested;
        Ok(())
    }

    /// The operator says that the running step is done or, if none is left, that the goal holds.
    pub fn confirm(&mut self) -> Result<(), String> {
        let withheld_finish = self.remaining.first().filter(|it| it.step.is_none());
        let meant = self.directive.subgoal.as_ref().or(self.judged.as_ref()).or(withheld_finish).cloned();
        let (Some(Subgoal { plan_step, text, .. }), true) = (meant, self.episode.is_running()) else {
            return Err("no step is under way".into());
        };
        self.handle_notice(Notice::confirmation(plan_step, &text));
        Ok(())
    }

    /// The operator names one of the doubt's candidates, counting from 1.
    pub fn answer(&mut self, number: u32) -> Result<(), String> {
        let (Some(doubt), true) = (&self.directive.doubt, self.episode.is_running()) else {
            return Err("nothing is in doubt".into());
        };
        self.handle_notice(doubt.answered_with(number)?);
        self.directive.doubt = None;
        Ok(())
    }

    pub fn handle_notice(&mut self, notice: Notice) {
        let is_a_result = matches!(notice.kind, NoticeKind::ExecutorSucceeded | NoticeKind::ExecutorFailed);
        if is_a_result && self.unanswered.as_ref().is_some_and(|it| it.plan_step == notice.plan_step) {
            self.unanswered = None;
            self.failure = (notice.kind == NoticeKind::ExecutorFailed).then(|| notice.clone());
        }
        if self.episode.is_running() {
            self.episode.notices.push(notice);
        }
    }

    pub fn handle_health(&mut self, health: Health, now: Duration) {
        if self.episode.id.is_empty() && health.is_running {
            // An earlier conductor began that episode, and the other nodes wait to hear of its end.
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
        self.judged = decision.subgoal.clone().filter(|subgoal| subgoal.step.is_some());
        self.finish = None;
        // A step that failed and is completed all the same cannot be tried again, and the hand may be stuck where the next would drag it.
        let is_passed = |failure: &Notice| decision.subgoal.as_ref().is_some_and(|it| it.plan_step > failure.plan_step);
        if let Some(Notice { plan_step, text, .. }) = self.failure.take().filter(is_passed) {
            return self.end(
                Outcome::Failed,
                format!("the bank shows step {plan_step} completed, but its skill failed: {text}"),
            );
        }
        match (Outcome::after(decision), self.unanswered.clone()) {
            (Some((Outcome::Completed, _)) | None, Some(unanswered)) => self.keep_in_force(unanswered, decision),
            (Some((Outcome::Completed, finish)), _) if self.stays_open || self.unheard > 0 => {
                self.remaining = Arc::default();
                self.hold(HoldCause::Harness, format!("{finish}; waiting for the next instruction"));
                self.finish = Some((decision.into(), finish));
            }
            (Some((outcome, reason)), _) => return self.end(outcome, reason),
            (None, None) => {
                self.remaining = Arc::clone(&decision.remaining);
                if self.limits.awaits_results {
                    self.unanswered.clone_from(&self.directive.subgoal);
                    self.directive.next = None;
                }
            }
        }
        self.handle_timeout(now);
    }

    /// The executor is still at work on `unanswered`, whatever the bank shows by now.
    fn keep_in_force(&mut self, unanswered: Subgoal, decision: &Decision) {
        // A hold for want of the next step's object must not stop the hand that hides it.
        let must_hold = decision.doubt().is_some() || decision.state.attempt.is_some() && decision.hold.is_some();
        if !must_hold {
            self.directive =
                Directive { tick: decision.tick.clone(), subgoal: Some(unanswered), ..Directive::default() };
        }
    }

    pub fn handle_timeout(&mut self, now: Duration) {
        if !self.episode.is_running() {
            return;
        }
        let Limits { node_timeout, stale_after, max_backlog, .. } = &self.limits;
        let hindrance = self.heartbeats.hindrance(now);
        let awaited = self.backlog.awaited();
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
            self.hold(HoldCause::Node, why);
        } else if self.directive.subgoal.is_some() && now.saturating_sub(self.directive_from) > *stale_after {
            let cause = if self.backlog.windows() == 0 { "camera".into() } else { awaited.to_string() };
            self.hold(HoldCause::Stale, format!("the subgoal is over {stale_after:?} old; waiting for the {cause}"));
        }
    }

    pub fn end(&mut self, outcome: Outcome, reason: String) {
        if !self.episode.is_running() {
            return;
        }
        if outcome != Outcome::Completed {
            self.hold(HoldCause::Ended, format!("the episode has ended: {reason}"));
        }
        self.episode.outcome = outcome;
        self.episode.reason = reason;
    }

    fn hold(&mut self, cause: HoldCause, reason: String) {
        self.directive = Directive::holding(self.directive.tick.clone(), cause, reason);
    }

    fn is_ours(&self, tick: &Tick) -> bool {
        self.episode.is_running() && tick.episode == self.episode.id
    }
}
