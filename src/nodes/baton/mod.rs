//! `baton`: does each subgoal as a remembered skill, through the executor's primitives, and publishes its gates.

mod inputs;
mod setup;
mod views;
mod worker;

use std::time::Duration;

use anyhow::{Result, ensure};
use gamma_back_ends::BackEnds;
use gamma_baton::{Baton, Source, WristView, trial::Playbook};
use gamma_episode::Health;
use gamma_execution::baton::{Dispatcher, Job, wrist_view};
use gamma_grounding::detector::Detector;
use gamma_harness::verdict::{Gate, Verdict};
use gamma_storage::topics;
use gamma_world::sampling::FrameSpec;
use inputs::Event;
use r2r::{gamma_ros::srv::Trial, unique_identifier_msgs::msg::UUID};
use setup::Library;
pub use setup::PARAMETERS;
use tokio::{
    sync::{mpsc::UnboundedSender, oneshot},
    task::spawn_local,
};
use views::Views;
use worker::{Call, Reply};

use crate::{
    executor::client::PrimitiveClient,
    models::{self, SAM3_MODEL},
    parameters::{PACK, STARTUP_TIMEOUT, WRIST_IMAGE_TOPIC},
    ros::{ActionServer, Delivery, Node, Publisher, Served, Start},
    subgoal_server::SubgoalServer,
};

pub const EXECUTE_SUBGOAL: &str = "gamma/baton/execute_subgoal";
pub const TRIAL: &str = "gamma/baton/trial";

/// How long a stopped node lingers, for its last cancel request to go out.
const PARTING: Duration = Duration::from_millis(200);

struct Running {
    node: Node<Event>,
    dispatcher: Dispatcher<UUID>,
    goals: SubgoalServer,
    jobs: UnboundedSender<Job>,
    waits: Waits,
    executor: PrimitiveClient,
    executors_action: Served,
    library: Library,
    frame: FrameSpec,
    detector: Box<dyn Detector>,
    gates: Publisher<Gate>,
    views: Views,
}

/// What the running skill waits for. Dropping these cuts it short, and cancels its primitive.
#[derive(Default)]
struct Waits {
    tick: Option<Reply<()>>,
    wrist: Option<Reply<WristView>>,
    primitive: Option<oneshot::Sender<()>>,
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
        dispatcher: Dispatcher::new(parameters.duration(&STARTUP_TIMEOUT)),
        goals: SubgoalServer(ActionServer::new(&mut wiring, EXECUTE_SUBGOAL, Event::Action)?),
        executors_action: executor.watch_server()?,
        executor,
        gates: wiring.advertise(&topics::GATE, Delivery::Volatile)?,
        views: Views::new(&mut wiring)?,
        node: wiring.start()?,
        jobs,
        waits: Waits::default(),
        library,
        frame: pack.pack.spec().frame,
        detector,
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
    running.dispatcher.abort("the baton node was stopped");
    running.advance()?;
    tokio::time::sleep(PARTING).await;
    Ok(())
}

impl Running {
    fn handle(&mut self, event: Event) -> Result<()> {
        let now = self.node.now();
        let dispatcher = &mut self.dispatcher;
        match event {
            Event::Episode(episode) => {
                dispatcher.handle_episode(&episode, now);
                self.node.acknowledge(&episode)?;
            }
            Event::Window(window) => dispatcher.handle_window(*window, now),
            Event::Bank(bank) => {
                dispatcher.handle_bank(bank);
                if let Some(reply) = self.waits.tick.take() {
                    let _ = reply.send(Ok(()));
                }
            }
            Event::Found(found) => found.unwrap_or_else(|why| log::error!("{why}")),
            // The gate waits for the next, as for one that was lost.
            Event::Wrist(picture) if self.waits.wrist.is_some() && picture.is_cut() => {}
            Event::Wrist(picture) => {
                if dispatcher.wrist.handle_frame(now)
                    && let Some(reply) = self.waits.wrist.take()
                {
                    let _ = reply.send(wrist_view(&picture, self.frame, &mut *self.detector));
                }
            }
            Event::Arm(status) => {
                dispatcher.handle_dry_run(status.is_dry_run);
                if let Some((id, _)) = dispatcher.live_goal() {
                    self.goals.feed_back(id, &status.hold)?;
                }
            }
            Event::Health(Health { node, instance, .. }) if node == "executor" => {
                dispatcher.handle_executor_instance(instance)
            }
            Event::Health(_) => {}
            Event::Action(request) => self.goals.handle(request, dispatcher)?,
            Event::Trial(request) => {
                let response = match self.change_trial(&request.message) {
                    Ok(message) => Trial::Response { success: true, message },
                    Err(error) => Trial::Response { success: false, message: format!("{error:#}") },
                };
                let _ = request.respond(response);
            }
        }
        Ok(())
    }

    /// A playbook begins a trial. An empty one ends it, and is answered with how it went.
    fn change_trial(&mut self, Trial::Request { instruction, playbook }: &Trial::Request) -> Result<String> {
        if playbook.is_empty() {
            return Ok(serde_json::to_string(&self.dispatcher.end_trial())?);
        }
        self.dispatcher.check_that_a_trial_may_begin()?;
        let Playbook { robot, briefs } = serde_json::from_str(playbook)?;
        ensure!(robot == self.library.robot, "--robot has {robot}, and the graph's has {}", self.library.robot);
        self.dispatcher.begin_trial(instruction.clone(), briefs, self.node.now());
        Ok(String::new())
    }

    /// Ends the waits that are in vain, starts the next job if there is one, and sends the goals' results.
    fn advance(&mut self) -> Result<()> {
        let now = self.node.now();
        if let Some(fault) = self.dispatcher.wrist.poll_timeout(now)
            && let Some(reply) = self.waits.wrist.take()
        {
            let _ = reply.send(Err(fault));
        }
        if self.dispatcher.live_goal().is_none() {
            self.waits = Waits::default();
        }
        let read_memory = || {
            let memory = self.library.read()?;
            self.views.show_memory(&memory)?;
            Ok(memory)
        };
        if let Some(job) = self.dispatcher.poll_job(self.executors_action.is_found(), read_memory, now) {
            let _ = self.jobs.send(job);
        }
        self.send_results()
    }

    fn send_results(&mut self) -> Result<()> {
        while let Some(result) = self.dispatcher.poll_result() {
            self.goals.finish(result)?;
        }
        Ok(())
    }

    fn answer(&mut self, call: Call) -> Result<()> {
        match (call, self.dispatcher.live_goal()) {
            (Call::Done(done), _) => {
                let (job, report) = *done;
                self.dispatcher.handle_report(&job, &report);
                self.send_results()?;
                if let (Source::Memory(memory), Ok(report)) = (&job.source, &report) {
                    self.library
                        .write_back(memory, &job.episode, report)
                        .unwrap_or_else(|error| log::error!("{error:#}"));
                }
            }
            (Call::Publish(verdict), _) => self.publish(verdict)?,
            (Call::Scene(reply), _) => drop(reply.send(Ok(self.dispatcher.scene()))),
            // The goal has been cut short, which the skill learns from the dropped reply.
            (_, None) => {}
            (Call::Tick(reply), _) => self.waits.tick = Some(reply),
            (Call::Wrist(reply), _) => {
                self.dispatcher.wrist.request_picture();
                self.waits.wrist = Some(reply);
            }
            (Call::Perform(primitive, reply), Some((_, episode))) => {
                let (executor, episode) = (self.executor.clone(), episode.to_owned());
                let (wait, interrupted) = oneshot::channel();
                self.waits.primitive = Some(wait);
                spawn_local(async move { reply.send(executor.perform(episode, &primitive, interrupted).await) });
            }
        }
        Ok(())
    }

    fn publish(&mut self, verdict: Verdict) -> Result<()> {
        let Some(gate) = self.dispatcher.gate(verdict, self.node.elapsed()) else { return Ok(()) };
        log::info!("{}", gate.verdict);
        self.views.add_gate(&gate.verdict)?;
        self.gates.send(&gate)
    }
}
