//! `baton`: does each subgoal as a remembered skill, through the executor's primitives, and publishes its gates.

mod goals;
mod inputs;
mod setup;
mod trial;
mod views;
mod worker;
mod wrist;

use std::time::Duration;

use anyhow::{Result, ensure};
use gamma_back_ends::BackEnds;
use gamma_bank::{Bank, beliefs::Beliefs};
use gamma_baton::{Baton, Goal, Report, Source};
use gamma_episode::Health;
use gamma_harness::verdict::{Gate, Verdict};
use gamma_storage::topics;
use gamma_world::window::Window;
use goals::{Goals, Job};
use inputs::Event;
use r2r::gamma_ros::srv::Trial as TrialService;
use setup::Library;
pub use setup::PARAMETERS;
use tokio::{sync::mpsc::UnboundedSender, task::spawn_local};
use trial::Trial;
use views::Views;
use worker::{Call, Reply};
use wrist::Wrist;

use crate::{
    executor::client::PrimitiveClient,
    models::{self, SAM3_MODEL},
    parameters::{PACK, STARTUP_TIMEOUT, WRIST_IMAGE_TOPIC},
    ros::{ActionServer, Delivery, Node, Publisher, Served, Start},
};

pub const EXECUTE_SUBGOAL: &str = "gamma/baton/execute_subgoal";
pub const TRIAL: &str = "gamma/baton/trial";

/// For the last cancel request to go out.
const PARTING: Duration = Duration::from_millis(200);

struct Running {
    node: Node<Event>,
    goals: Goals,
    jobs: UnboundedSender<(Source, Goal)>,
    executor: PrimitiveClient,
    executors_action: Served,
    executors_instance: Option<u64>,
    startup_timeout: Duration,
    is_dry_run: bool,
    library: Library,
    trial: Option<Trial>,
    wrist: Wrist,
    /// With when it came.
    window: (Window, Duration),
    bank: Bank,
    awaits_tick: Option<Reply<()>>,
    gates: Publisher<Gate>,
    views: Views,
}

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let parameters = start.parameters.clone();
    let (pack, library) = (gamma_catalog::pack(parameters.text(&PACK))?, Library::new(&parameters)?);
    let (known, baton) =
        (library.read()?, Baton::new(pack.pack.clone(), setup::transitions(&parameters), setup::model(&parameters)?));
    ensure!(!parameters.text(&WRIST_IMAGE_TOPIC).is_empty(), "Baton needs a `wrist_image_topic`");
    let detector = start
        .load(|| back_ends.detector(models::detector(&parameters)?, &pack, &models::model(&parameters, &SAM3_MODEL)))?;

    let mut wiring = start.wire::<Event>()?;
    inputs::listen(&mut wiring)?;
    let (jobs, mut calls) = worker::start(baton);
    let executor = PrimitiveClient::new(&mut wiring.node)?;
    let mut running = Running {
        goals: Goals::new(ActionServer::new(&mut wiring, EXECUTE_SUBGOAL, Event::Action)?),
        executors_action: executor.watch_server()?,
        executor,
        startup_timeout: parameters.duration(&STARTUP_TIMEOUT),
        gates: wiring.advertise(&topics::GATE, Delivery::Volatile)?,
        views: Views::new(&mut wiring)?,
        node: wiring.start()?,
        jobs,
        executors_instance: None,
        is_dry_run: false,
        library,
        trial: None,
        wrist: Wrist::new(pack.pack.spec().frame, detector),
        window: Default::default(),
        bank: Bank::default(),
        awaits_tick: None,
    };
    running.views.show_memory(&known)?;
    loop {
        tokio::select! {
            biased;
            event = running.node.next() => match event {
                Some(event) => running.handle(event)?,
                None => break,
            },
            Some(call) = calls.recv() => running.answer(call)?,
        }
        running.advance()?;
    }
    running.goals.abort("the baton node was stopped")?;
    tokio::time::sleep(PARTING).await;
    Ok(())
}

impl Running {
    fn handle(&mut self, event: Event) -> Result<()> {
        let now = self.node.now();
        match event {
            Event::Episode(episode) => {
                self.trial.iter_mut().for_each(|trial| trial.claim(&episode, now));
                self.node.acknowledge(&episode)?;
            }
            Event::Window(window) => self.window = (*window, now),
            Event::Bank(bank) => {
                self.bank = bank;
                self.awaits_tick.take().map(|reply| reply.send(Ok(())));
            }
            Event::Found(found) => found.unwrap_or_else(|why| log::error!("{why}")),
            Event::Wrist(picture) => self.wrist.handle_picture(&picture, now),
            Event::Arm(status) => {
                self.is_dry_run = status.is_dry_run;
                self.goals.feed_back(&status.hold)?;
            }
            Event::Health(Health { node, instance, .. }) if node == "executor" => {
                if self.executors_instance.replace(instance).is_some_and(|last| last != instance) {
                    self.goals.abort("the executor was restarted")?;
                }
            }
            Event::Action(request) => self.goals.handle(request)?,
            Event::Trial(request) => {
                let answer = self.change_trial(&request.message);
                let (success, message) = (answer.is_ok(), answer.unwrap_or_else(|error| format!("{error:#}")));
                let _ = request.respond(TrialService::Response { success, message });
            }
            Event::Health(_) => {}
        }
        Ok(())
    }

    fn change_trial(
        &mut self,
        TrialService::Request { instruction, playbook }: &TrialService::Request,
    ) -> Result<String> {
        if playbook.is_empty() {
            return Ok(serde_json::to_string(&self.trial.take().map(|it| it.played).unwrap_or_default())?);
        }
        ensure!(self.goals.live().is_none(), "an episode is running; cancel it first");
        ensure!(!self.is_dry_run, "`enable_motion` is not set, and a dry run would teach only false failures");
        self.trial = Some(Trial::new(instruction.clone(), playbook, &self.library.robot, self.node.now())?);
        Ok(String::new())
    }

    /// A goal can reach a new node before that has found its peers. To refuse it then would use up the step's tries.
    fn is_still_connecting(&self) -> bool {
        let is_connected = self.wrist.has_been_heard() && self.executors_action.is_found();
        !is_connected && self.node.now() < self.startup_timeout
    }

    /// Ends the waits that are in vain, and starts the next goal once the bank has caught up with it.
    fn advance(&mut self) -> Result<()> {
        self.wrist.handle_timeout(self.node.now());
        if self.goals.live().is_none() {
            self.awaits_tick = None;
            self.wrist.forget_request();
        }
        if self.is_still_connecting() {
            return Ok(());
        }
        let is_known = |job: &Job| {
            [&self.bank.tick().episode, &self.window.0.tick.episode] == [&job.episode; 2]
                && self.bank.beliefs().plan_step() >= job.goal.subgoal.plan_step
        };
        let is_free = self.goals.running.is_none();
        let Some(job) = self.goals.next.take_if(|job| is_free && is_known(job)) else { return Ok(()) };
        if job.goal.subgoal.step.is_none() || self.bank.beliefs().plan_step() > job.goal.subgoal.plan_step {
            return self.goals.finish(&job, Ok(()));
        }
        match self.source(&job.episode) {
            Ok(source) => {
                let _ = self.jobs.send((source, job.goal.clone()));
                self.goals.running = Some(job);
                Ok(())
            }
            Err(error) => self.goals.finish(&job, Err(&format!("{error:#}"))),
        }
    }

    fn source(&mut self, episode: &str) -> Result<Source> {
        let fault = self.wrist.fault(self.node.now());
        match self.trial.as_mut().filter(|trial| trial.played.episode == episode) {
            Some(trial) => {
                trial.played.refusal = trial.played.refusal.take().or(fault);
                ensure!(!trial.is_over(), "the trial is over");
                Ok(Source::Trial(trial.briefs.clone()))
            }
            None => {
                let memory = self.library.read()?;
                self.views.show_memory(&memory)?;
                fault.map_or(Ok(Source::Memory(memory)), |why| Err(anyhow::anyhow!(why)))
            }
        }
    }

    fn answer(&mut self, call: Call) -> Result<()> {
        match (call, self.goals.live()) {
            (Call::Done(source, report), _) => self.finish(&source, *report)?,
            (Call::Publish(verdict), _) => self.publish(verdict)?,
            (Call::Scene(reply), _) => {
                drop(reply.send(Ok((self.window.0.clone(), Beliefs::clone(self.bank.beliefs())))))
            }
            (_, None) => {}
            (Call::Tick(reply), _) => self.awaits_tick = Some(reply),
            (Call::Wrist(reply), _) => self.wrist.ask(reply),
            (Call::Perform(primitive, reply), Some(job)) => {
                let (executor, episode, mut is_cut) =
                    (self.executor.clone(), job.episode.clone(), job.is_cut.subscribe());
                spawn_local(async move { reply.send(executor.perform(episode, &primitive, is_cut.changed()).await) });
            }
        }
        Ok(())
    }

    fn publish(&mut self, verdict: Verdict) -> Result<()> {
        let Some(Job { episode, goal, .. }) = &self.goals.running else { return Ok(()) };
        log::info!("{verdict}");
        self.views.add_gate(&verdict)?;
        let (window, came) = &self.window;
        let stamp = window.tick.end + self.node.elapsed().saturating_sub(*came);
        self.gates.send(&Gate { episode: episode.clone(), stamp, plan_step: goal.subgoal.plan_step, verdict })
    }

    fn finish(&mut self, source: &Source, report: Result<Report, String>) -> Result<()> {
        let Some(job) = self.goals.running.take() else { return Ok(()) };
        self.goals
            .finish(&job, report.as_ref().and_then(|it| it.outcome.as_ref()).map(drop).map_err(String::as_str))?;
        match (source, report, self.trial.as_mut().filter(|trial| trial.played.episode == job.episode)) {
            (Source::Memory(memory), Ok(report), _) => {
                self.library.write_back(memory, &job.episode, &report).unwrap_or_else(|error| log::error!("{error:#}"));
            }
            (Source::Trial(_), report, Some(trial)) => trial.add(report),
            _ => {}
        }
        Ok(())
    }
}
