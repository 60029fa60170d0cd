//! `conductor`: owns the episode and its phase, hands verified subgoals to the executor, and holds when in doubt.

pub mod deputy;
mod executor;
mod goal;
mod planning;
mod talk;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use executor::Executor;
use gamma_bank::Bank;
use gamma_episode::{Conductor, Directive, Episode, Health, Limits, Outcome, Stage};
use gamma_execution::defaults;
use gamma_harness::{
    claim::{Claims, Proposal},
    decision::Decision,
    tick::TickRecord,
    verdict::Verdicts,
};
use gamma_storage::topics;
use gamma_world::window::Window;
use goal::{EpisodeGoals, RunEpisode};
pub use planning::PLAN_TIMEOUT;
use planning::Planning;
use r2r::{ServiceRequest, gamma_ros::srv::Answer, std_srvs::srv::Trigger};
use talk::Talk;

use crate::{
    board::{Board, Mail},
    parameters::PACK,
    ros::{ActionRequest, ActionServer, Delivery, Kind, Node, Parameter, Publisher, Start, trigger_response},
};

/// The nodes without which no episode runs.
pub const REQUIRED: [&str; 5] = ["grounding", "writer", "harness", "bank", "reasoner"];

const STALE_AFTER: Parameter = Parameter {
    name: "stale_after",
    kind: Kind::Seconds(0.0, 600.0),
    default: "0",
    description: "The arm holds once its subgoal's window is this old. 0 means three of the pack's ticks.",
};
pub const NODE_TIMEOUT: Parameter = Parameter {
    name: "node_timeout",
    kind: Kind::Seconds(2.0, 600.0),
    default: defaults::NODE_TIMEOUT.text,
    description: "The episode fails once a node of the memory stage, the conductor or the executor has been silent for this long.",
};
const MAX_BACKLOG: Parameter = Parameter {
    name: "max_backlog",
    kind: Kind::Count(1, 100),
    default: defaults::MAX_BACKLOG.text,
    description: "The episode fails, and names the slow stage, once more windows than this wait for a decision.",
};
pub const BATON: Parameter = Parameter::flag(
    "baton",
    false,
    "Whether subgoals go to the baton node. Each then stays in force until that has answered.",
);

pub const PARAMETERS: &[&Parameter] = &[&PACK, &BATON, &STALE_AFTER, &NODE_TIMEOUT, &MAX_BACKLOG];
pub const RUN_EPISODE: &str = "gamma/run_episode";
pub const START_EXECUTION: &str = "gamma/start_execution";
pub const CONFIRM: &str = "gamma/confirm";
pub const ANSWER: &str = "gamma/answer";
pub const PLAN: &str = "gamma/plan";
pub const SAY: &str = "gamma/say";
pub const HAS_EXECUTOR: &str = "this graph has an executor, and a recording must not move an arm; use replay.launch.py";

type Command = fn(&mut Conductor) -> Result<(), String>;

enum Event {
    Mail(Mail),
    Health(Health),
    Action(ActionRequest<RunEpisode::Action>),
    Operator(Command, ServiceRequest<Trigger::Service>),
    Answer(ServiceRequest<Answer::Service>),
    Plan(talk::Request),
    Say(talk::Request),
}

/// What waits for its instruction to be understood.
enum Waiting {
    ReadBack(talk::Request),
    Goal(goal::Request),
}

impl From<Mail> for Event {
    fn from(mail: Mail) -> Self {
        Self::Mail(mail)
    }
}

pub async fn run(start: Start) -> Result<()> {
    let pack = gamma_catalog::pack(start.parameters.text(&PACK))?.pack;
    let stale_after = Some(start.parameters.duration(&STALE_AFTER)).filter(|after| !after.is_zero());
    let has_baton = start.parameters.flag(&BATON);
    let conductor = Conductor::new(Limits {
        required_nodes: REQUIRED.into_iter().chain(has_baton.then_some("baton")).map(String::from).collect(),
        awaits_results: has_baton,
        node_timeout: start.parameters.duration(&NODE_TIMEOUT),
        stale_after: stale_after.unwrap_or(defaults::stale_after(pack.spec().tick)),
        max_backlog: start.parameters.count(&MAX_BACKLOG) as usize,
    });
    let mut wiring = start.wire::<Event>()?;
    wiring
        .hear::<Window>()?
        .hear::<Claims>()?
        .hear::<Verdicts>()?
        .hear::<Bank>()?
        .hear::<Proposal>()?
        .hear::<Decision>()?;
    wiring.subscribe(&topics::HEALTH, Delivery::Volatile, Event::Health)?;
    wiring.serve(START_EXECUTION, |request| Some(Event::Operator(Conductor::start_execution, request)))?;
    wiring.serve(CONFIRM, |request| Some(Event::Operator(Conductor::confirm, request)))?;
    wiring.serve(ANSWER, |request| Some(Event::Answer(request)))?;
    wiring.serve(PLAN, |request| Some(Event::Plan(request)))?;
    wiring.serve(SAY, |request| Some(Event::Say(request)))?;
    wiring.every(Duration::from_millis(100), || Some(Mail::Timer.into()));
    let mut running = Running {
        episodes: wiring.advertise(&topics::EPISODE, Delivery::Latched)?,
        records: wiring.advertise(&topics::TICK, Delivery::Ticks)?,
        windows: wiring.advertise(&topics::TICK_WINDOW, Delivery::Ticks)?,
        directives: wiring.advertise(&topics::SUBGOAL, Delivery::Latched)?,
        goals: EpisodeGoals::new(
            ActionServer::new(&mut wiring, RUN_EPISODE, Event::Action)?,
            wiring.advertise(&topics::TAGS, Delivery::Latched)?,
        ),
        executor: Executor::new(&mut wiring.node, has_baton)?,
        planning: Planning::new(&mut wiring.node, Arc::clone(&pack))?,
        node: wiring.start()?,
        talk: Talk::new(pack),
        conductor,
        board: Board::default(),
        bank: Bank::default(),
        published: Directive::default(),
    };

    while let Some(event) = running.node.next().await {
        running.handle(event)?;
        running.publish().await?;
    }
    running.conductor.end(Outcome::Failed, "the conductor was stopped".into());
    running.publish().await?;
    running.executor.finish().await;
    Ok(())
}

struct Running {
    node: Node<Event>,
    episodes: Publisher<Episode>,
    records: Publisher<TickRecord>,
    windows: Publisher<Window>,
    directives: Publisher<Directive>,
    goals: EpisodeGoals,
    executor: Executor,
    talk: Talk,
    planning: Planning<Waiting>,
    conductor: Conductor,
    board: Board,
    /// As of the last decision.
    bank: Bank,
    published: Directive,
}

impl Running {
    fn handle(&mut self, event: Event) -> Result<()> {
        let (conductor, now) = (&mut self.conductor, self.node.now());
        match event {
            Event::Health(health) => {
                self.executor.handle_health(&health);
                conductor.handle_health(health, now);
            }
            Event::Action(request) => {
                if let Some((goal, words)) = self.goals.handle(request, conductor) {
                    self.planning.understand(words, Waiting::Goal(goal), !conductor.episode().is_running());
                }
            }
            Event::Operator(command, request) => {
                let _ = request.respond(trigger_response(command(conductor)));
            }
            Event::Answer(request) => {
                let Trigger::Response { success, message } =
                    trigger_response(conductor.answer(request.message.candidate));
                let _ = request.respond(Answer::Response { success, message });
            }
            Event::Plan(request) => {
                let words = request.message.text.clone();
                self.planning.understand(words, Waiting::ReadBack(request), !conductor.episode().is_running());
            }
            Event::Say(request) => self.talk.say(request, conductor),
            Event::Mail(mail) => {
                match &mail {
                    Mail::Window(window) => conductor.handle_window(&window.tick, now),
                    Mail::Claims(claims) => conductor.handle_progress(&claims.tick, Stage::Ruling),
                    Mail::Verdicts(verdicts) => conductor.handle_progress(&verdicts.tick, Stage::Bank),
                    Mail::Bank(bank) => conductor.handle_progress(bank.tick(), Stage::Reasoner),
                    Mail::Proposal(proposal) => conductor.handle_progress(&proposal.tick, Stage::Deciding),
                    _ => {}
                }
                self.board.post(mail);
            }
        }
        while let Some((waiting, understood)) = self.planning.poll() {
            match waiting {
                Waiting::ReadBack(request) => self.talk.read_back(request, understood),
                Waiting::Goal(request) => self.goals.begin(request, understood, conductor, now)?,
            }
        }
        if self.goals.is_recording() && self.executor.is_found() {
            conductor.end(Outcome::Refused, HAS_EXECUTOR.into());
        }
        self.executor.notices().into_iter().for_each(|notice| conductor.handle_notice(notice));
        conductor.handle_timeout(now);
        Ok(())
    }

    /// Publishes each tick that every stage has answered, and whatever else has changed.
    async fn publish(&mut self) -> Result<()> {
        loop {
            let (episode, directive) = (self.conductor.episode().clone(), self.conductor.directive().clone());
            if directive != self.published {
                if directive.to_string() != self.published.to_string() {
                    log::info!("{directive}");
                }
                self.node.publish(&self.directives, &directive).await?;
                if !self.goals.is_recording() {
                    self.executor.direct(
                        &self.talk.for_the_executor(&episode),
                        &directive,
                        self.conductor.remaining(),
                    )?;
                }
                self.goals.feed_back(&directive, &self.bank)?;
                self.published = directive;
            }
            if episode != self.board.episode {
                self.node.publish(&self.episodes, &episode).await?;
                self.node.acknowledge(&episode)?;
                self.talk.handle_episode(&episode);
                self.board.post(Mail::Episode(episode));
            }
            let record = if self.conductor.awaits_the_executor() { None } else { self.board.record() };
            let Some((record, window)) = record.zip(self.board.get::<Window>()) else {
                return self.goals.follow(&self.conductor, &self.bank, self.node.now());
            };
            self.windows.send(window)?;
            self.talk.handle_tick(window, &record.bank);
            self.node.publish(&self.records, &record).await?;
            self.conductor.handle_lines(record.bank.new_lines());
            self.conductor.handle_decision(&record.decision, self.node.now());
            self.bank = record.bank;
            self.board.advance();
        }
    }
}
