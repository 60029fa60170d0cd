//! Baton's goals. Each starts once the bank has caught up with it, and runs to its skill's end unless it is cut short.

use std::{collections::VecDeque, time::Duration};

use anyhow::{Result, ensure};
use gamma_bank::{Bank, beliefs::Beliefs};
use gamma_baton::{Brief, Goal, Report, SkillMemory, Source, trial::Played};
use gamma_episode::Episode;
use gamma_harness::verdict::{Gate, Verdict};
use gamma_world::window::Window;

use super::{trial::ActiveTrial, wrist::WristCamera};
use crate::goal::{GoalResult, SubgoalGoal};

const COMPLETED: &str = "the bank shows it completed";

/// A skill for the caller to run. Its report must be handed in, whatever it is.
pub struct Job {
    pub episode: String,
    pub goal: Goal,
    pub source: Source,
}

struct Running<Id> {
    /// `None` once the goal has been cut short, while its skill may still be winding down.
    id: Option<Id>,
    episode: String,
    plan_step: u32,
}

/// `Id` is whatever the caller names its goals by. Each that is not canceled comes out of [`Self::poll_result`] once.
pub struct Dispatcher<Id> {
    pub wrist: WristCamera,
    /// Until then a goal waits for the executor and the wrist camera, and from then on it fails for want of them.
    startup_timeout: Duration,
    is_dry_run: bool,
    executor_instance: Option<u64>,
    window: Window,
    window_came: Duration,
    bank: Bank,
    trial: Option<ActiveTrial>,
    running: Option<Running<Id>>,
    next: Option<(Id, SubgoalGoal)>,
    results: VecDeque<GoalResult<Id>>,
}

impl<Id: PartialEq> Dispatcher<Id> {
    /// Its clock starts at zero.
    pub fn new(startup_timeout: Duration) -> Self {
        Self {
            wrist: WristCamera::default(),
            startup_timeout,
            is_dry_run: false,
            executor_instance: None,
            window: Window::default(),
            window_came: Duration::ZERO,
            bank: Bank::default(),
            trial: None,
            running: None,
            next: None,
            results: VecDeque::new(),
        }
    }

    pub fn handle_episode(&mut self, episode: &Episode, now: Duration) {
        if let Some(trial) = &mut self.trial {
            trial.handle_episode(episode, now);
        }
    }

    pub fn handle_window(&mut self, window: Window, now: Duration) {
        self.window = window;
        self.window_came = now;
    }

    pub fn handle_bank(&mut self, bank: Bank) {
        if self.running.is_none()
            && let Some(trial) = self.trial_of(&bank.tick().episode)
        {
            trial.handle_due_step(bank.beliefs().plan_step());
        }
        self.bank = bank;
    }

    pub fn handle_dry_run(&mut self, is_dry_run: bool) {
        self.is_dry_run = is_dry_run;
    }

    /// An executor that was respawned has lost its primitive, whose result would never come.
    pub fn handle_executor_instance(&mut self, instance: u64) {
        if self.executor_instance.replace(instance).is_some_and(|last| last != instance) {
            self.abort("the executor was restarted");
        }
    }

    pub fn handle_goal(&mut self, id: Id, goal: SubgoalGoal) {
        self.abort("a new goal has replaced it");
        self.next = Some((id, goal));
    }

    pub fn cancel(&mut self, id: &Id) {
        self.next.take_if(|(next, _)| next == id);
        if self.live_goal().is_some_and(|(live, _)| live == id) {
            self.cut_short();
        }
    }

    /// Ends the running goal and the one that waits.
    pub fn abort(&mut self, why: &str) {
        let waiting = self.next.take().map(|(id, _)| id);
        for id in self.cut_short().into_iter().chain(waiting) {
            self.results.push_back(GoalResult::aborted(id, why));
        }
    }

    /// The running job has ended. An error says why its skill was not tried, or was cut short.
    pub fn handle_report(&mut self, job: &Job, report: &Result<Report, String>) {
        if let Some(id) = self.running.take().and_then(|running| running.id) {
            self.results.push_back(match report.as_ref().and_then(|report| report.outcome.as_ref()) {
                Ok(_) => GoalResult::succeeded(id, COMPLETED),
                Err(why) => GoalResult::aborted(id, why),
            });
        }
        if let Source::Briefs(_) = job.source
            && let Some(trial) = self.trial_of(&job.episode)
        {
            trial.handle_report(report.clone());
        }
    }

    pub fn check_that_a_trial_may_begin(&self) -> Result<()> {
        ensure!(self.live_goal().is_none(), "an episode is running; cancel it first");
        ensure!(!self.is_dry_run, "`enable_motion` is not set, and a dry run would teach only false failures");
        Ok(())
    }

    /// The next episode with this instruction takes its skills from `briefs`.
    pub fn begin_trial(&mut self, instruction: String, briefs: Vec<Brief>, now: Duration) {
        self.trial = Some(ActiveTrial::new(instruction, briefs, now));
    }

    pub fn is_trial_over(&self) -> bool {
        self.trial.as_ref().is_some_and(ActiveTrial::is_over)
    }

    pub fn end_trial(&mut self) -> Played {
        self.trial.take().map(|trial| trial.played).unwrap_or_default()
    }

    /// The next job, once it can start. `read_memory` is called then, unless the episode is a trial's.
    pub fn poll_job(
        &mut self,
        is_executor_found: bool,
        read_memory: impl FnOnce() -> Result<SkillMemory>,
        now: Duration,
    ) -> Option<Job> {
        // A goal can reach a new node before that has found its peers. To refuse it then would use up the step's tries.
        let is_connected = is_executor_found && self.wrist.has_been_heard();
        let is_connecting = !is_connected && now < self.startup_timeout;
        let (_, goal) = self.next.as_ref()?;
        if is_connecting || self.running.is_some() || !self.has_caught_up_with(goal) {
            return None;
        }
        let (id, SubgoalGoal { episode, instruction, subgoal, remaining, .. }) = self.next.take()?;
        if subgoal.step.is_none() || self.bank.beliefs().plan_step() > subgoal.plan_step {
            self.results.push_back(GoalResult::succeeded(id, COMPLETED));
            return None;
        }
        match self.source(&episode, read_memory, now) {
            Ok(source) => {
                self.running = Some(Running { id: Some(id), episode: episode.clone(), plan_step: subgoal.plan_step });
                Some(Job { episode, goal: Goal { instruction, subgoal, remaining }, source })
            }
            Err(error) => {
                self.results.push_back(GoalResult::aborted(id, &format!("{error:#}")));
                None
            }
        }
    }

    pub fn poll_result(&mut self) -> Option<GoalResult<Id>> {
        self.results.pop_front()
    }

    /// The running job's goal and episode. `None` once that is cut short: the caller must then end the skill's waits.
    pub fn live_goal(&self) -> Option<(&Id, &str)> {
        let running = self.running.as_ref()?;
        Some((running.id.as_ref()?, &running.episode))
    }

    /// The newest window, and what the bank says.
    pub fn scene(&self) -> (Window, Beliefs) {
        (self.window.clone(), Beliefs::clone(self.bank.beliefs()))
    }

    /// One of the running job's verdicts, stamped on the camera's clock.
    pub fn gate(&self, verdict: Verdict, now: Duration) -> Option<Gate> {
        let Running { episode, plan_step, .. } = self.running.as_ref()?;
        let stamp = self.window.tick.end + now.saturating_sub(self.window_came);
        Some(Gate { episode: episode.clone(), stamp, plan_step: *plan_step, verdict })
    }

    /// Gives the goal that was live.
    fn cut_short(&mut self) -> Option<Id> {
        self.wrist.forget_request();
        self.running.as_mut()?.id.take()
    }

    fn has_caught_up_with(&self, goal: &SubgoalGoal) -> bool {
        self.window.tick.episode == goal.episode
            && self.bank.tick().episode == goal.episode
            && self.bank.beliefs().plan_step() >= goal.subgoal.plan_step
    }

    fn trial_of(&mut self, episode: &str) -> Option<&mut ActiveTrial> {
        self.trial.as_mut().filter(|trial| trial.played.episode == episode)
    }

    fn source(
        &mut self,
        episode: &str,
        read_memory: impl FnOnce() -> Result<SkillMemory>,
        now: Duration,
    ) -> Result<Source> {
        let wrist = self.wrist.check(now);
        let Some(trial) = self.trial_of(episode) else {
            let memory = read_memory()?;
            wrist?;
            return Ok(Source::Memory(memory));
        };
        if let Err(fault) = wrist {
            trial.played.refusal.get_or_insert(fault.to_string());
        }
        ensure!(!trial.is_over(), "the trial is over");
        Ok(Source::Briefs(trial.briefs.clone()))
    }
}
