//! `baton`: does each subgoal as a remembered skill, through the executor's primitives, and publishes its gates.

mod goals;
mod setup;
mod trial;
mod worker;

use std::{collections::VecDeque, time::Duration};

use anyhow::{Result, ensure};
use gamma_arm::primitive::Fault;
use gamma_baton::{Baton, Goal, Report, Source, WristView};
use gamma_memory::{
    bank::Bank,
    beliefs::Beliefs,
    episode::{Episode, Health},
    harness::{Gate, Verdict},
    pack::FrameSpec,
    window::Window,
};
use gamma_pipeline::{back_ends::BackEnds, catalog, detector::Detector, picture::Picture};
use gamma_storage::{
    messages::{ArmStatus, Text},
    topics,
};
use goals::{ExecuteSubgoal, Goals, Job};
use r2r::{ServiceRequest, gamma_ros::srv::Trial as TrialService};
use setup::Library;
pub use setup::PARAMETERS;
use tokio::{sync::mpsc::UnboundedSender, task::spawn_local};
use trial::Trial;
use worker::{Call, Reply};

use crate::{
    executor::client::PrimitiveClient,
    models::{self, DETECTOR, SAM3_MODEL},
    parameters::{PACK, WRIST_IMAGE_TOPIC},
    ros::{ActionRequest, ActionServer, Delivery, Node, Publisher, Start},
};

pub const EXECUTE_SUBGOAL: &str = "gamma/baton/execute_subgoal";
pub const TRIAL: &str = "gamma/baton/trial";

/// The first picture after a call may have been taken while the hand still moved.
const PICTURES_TO_WAIT: u32 = 2;
const WRIST_TIMEOUT: Duration = Duration::from_secs(3);
const GATES_SHOWN: usize = 20;
/// For the last cancel request to go out.
const PARTING: Duration = Duration::from_millis(200);

enum Event {
    Episode(Episode),
    Window(Box<Window>),
    Bank(Bank),
    Wrist(Picture),
    Arm(ArmStatus),
    Health(Health),
    Action(ActionRequest<ExecuteSubgoal::Action>),
    Trial(ServiceRequest<TrialService::Service>),
    Nothing,
}

struct Running {
    node: Node<Event>,
    goals: Goals,
    jobs: UnboundedSender<(Source, Goal)>,
    executor: PrimitiveClient,
    executors_instance: Option<u64>,
    is_dry_run: bool,
    library: Library,
    trial: Option<Trial>,
    sight: (FrameSpec, Box<dyn Detector>),
    /// With when it came.
    window: (Window, Duration),
    bank: Bank,
    wrist_heard: Option<Duration>,
    awaits_tick: Option<Reply<()>>,
    /// With the pictures still to come.
    awaits_wrist: Option<(Reply<WristView>, u32)>,
    gates: Publisher<Gate>,
    /// For rqt: the last gates, and the memory.
    views: [Publisher<Text>; 2],
    shown: VecDeque<String>,
}

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let parameters = start.parameters.clone();
    let (pack, library) = (catalog::pack(parameters.text(&PACK))?, Library::new(&parameters)?);
    let (known, baton) =
        (library.read()?, Baton::new(pack.pack.clone(), setup::transitions(&parameters), setup::model(&parameters)?));
    ensure!(!parameters.text(&WRIST_IMAGE_TOPIC).is_empty(), "Baton needs a `wrist_image_topic`");
    let detector = start
        .load(|| back_ends.detector(parameters.text(&DETECTOR), &pack, &models::model(&parameters, &SAM3_MODEL)))?;

    let mut wiring = start.wire::<Event>()?;
    wiring.follow(parameters.text(&WRIST_IMAGE_TOPIC), 1, |ros_type, _| {
        (Event::Nothing, Picture::for_type(ros_type).map(|wrap| Box::new(move |bytes| Event::Wrist(wrap(bytes))) as _))
    })?;
    wiring.subscribe(&topics::EPISODE, Delivery::Latched, Event::Episode)?;
    wiring.subscribe(&topics::WINDOW, Delivery::Latched, |window| Event::Window(Box::new(window)))?;
    wiring.subscribe(&topics::BANK, Delivery::Latched, Event::Bank)?;
    wiring.subscribe(&topics::ARM, Delivery::Latched, Event::Arm)?;
    wiring.subscribe(&topics::HEALTH, Delivery::Volatile, Event::Health)?;
    wiring.serve(TRIAL, |request| Some(Event::Trial(request)))?;
    let (jobs, mut calls) = worker::start(baton);
    let mut running = Running {
        goals: Goals::new(ActionServer::new(&mut wiring, EXECUTE_SUBGOAL, Event::Action)?),
        executor: PrimitiveClient::new(&mut wiring.node)?,
        gates: wiring.advertise(&topics::GATE, Delivery::Volatile)?,
        views: [
            wiring.advertise(&topics::VIEW_GATES, Delivery::Latched)?,
            wiring.advertise(&topics::VIEW_SKILLS, Delivery::Latched)?,
        ],
        node: wiring.start()?,
        jobs,
        executors_instance: None,
        is_dry_run: false,
        library,
        trial: None,
        sight: (pack.pack.spec().frame, detector),
        window: Default::default(),
        bank: Bank::default(),
        wrist_heard: None,
        awaits_tick: None,
        awaits_wrist: None,
        shown: VecDeque::new(),
    };
    running.views[1].send(&Text { data: known.to_string().replace('\0', "") })?;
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
            Event::Wrist(picture) => {
                self.wrist_heard = Some(now);
                self.awaits_wrist.iter_mut().for_each(|(_, left)| *left -= 1);
                if let Some((reply, _)) = self.awaits_wrist.take_if(|(_, left)| *left == 0) {
                    let view = picture.wrist_view(self.sight.0, &mut *self.sight.1);
                    let _ = reply.send(view.map_err(|error| Fault::Refused(format!("the wrist camera: {error:#}"))));
                }
            }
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
            Event::Health(_) | Event::Nothing => {}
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

    fn wrist_fault(&self) -> Option<String> {
        let is_silent = self.wrist_heard.is_none_or(|heard| self.node.now() > heard + WRIST_TIMEOUT);
        is_silent.then(|| "no picture comes from the wrist camera; check `wrist_image_topic`".into())
    }

    /// Ends the waits that are in vain, and starts the next goal once the bank has caught up with it.
    fn advance(&mut self) -> Result<()> {
        if let Some((why, (reply, _))) = self.wrist_fault().and_then(|why| Some((why, self.awaits_wrist.take()?))) {
            let _ = reply.send(Err(Fault::Refused(why)));
        }
        if self.goals.live().is_none() {
            (self.awaits_tick, self.awaits_wrist) = (None, None);
        }
        let is_known = |job: &Job| {
            [&self.bank.tick().episode, &self.window.0.tick.episode] == [&job.episode; 2]
                && Beliefs::of(&self.bank).plan_step() >= job.goal.subgoal.plan_step
        };
        let is_free = self.goals.running.is_none();
        let Some(job) = self.goals.next.take_if(|job| is_free && is_known(job)) else { return Ok(()) };
        if job.goal.subgoal.step.is_none() || Beliefs::of(&self.bank).plan_step() > job.goal.subgoal.plan_step {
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
        let fault = self.wrist_fault();
        match self.trial.as_mut().filter(|trial| trial.played.episode == episode) {
            Some(trial) => {
                trial.played.refusal = trial.played.refusal.take().or(fault);
                ensure!(!trial.is_over(), "the trial is over");
                Ok(Source::Trial(trial.briefs.clone()))
            }
            None => {
                let memory = self.library.read()?;
                self.views[1].send(&Text { data: memory.to_string().replace('\0', "") })?;
                fault.map_or(Ok(Source::Memory(memory)), |why| Err(anyhow::anyhow!(why)))
            }
        }
    }

    fn answer(&mut self, call: Call) -> Result<()> {
        match (call, self.goals.live()) {
            (Call::Done(source, report), _) => self.finish(&source, *report)?,
            (Call::Publish(verdict), _) => self.publish(verdict)?,
            (Call::Scene(reply), _) => drop(reply.send(Ok((self.window.0.clone(), Beliefs::of(&self.bank))))),
            (_, None) => {}
            (Call::Tick(reply), _) => self.awaits_tick = Some(reply),
            (Call::Wrist(reply), _) => self.awaits_wrist = Some((reply, PICTURES_TO_WAIT)),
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
        self.shown.push_back(verdict.to_string());
        self.shown.drain(..self.shown.len().saturating_sub(GATES_SHOWN));
        self.views[0].send(&Text { data: self.shown.make_contiguous().join("\n") })?;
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
